#include "io/file_bytes.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>

#include "io/descriptor.hpp"

namespace nucleate::io {

FileBytes::FileBytes(const std::string& path) {
  const std::string what = "cannot read " + path;
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY), what);
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throw_system_error(what);

  if (path != "-" && S_ISREG(status.st_mode) && status.st_size > 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (mapping == MAP_FAILED) throw_system_error(what);
    owner_.reset(mapping, [size](void* memory) { munmap(memory, size); });
    bytes_ = {static_cast<const char*>(mapping), size};
    return;
  }

  const auto contents = std::make_shared<std::string>();
  std::array<char, 1 << 16> chunk{};
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw_system_error(what);
    contents->append(chunk.data(), count);
  }
  owner_ = contents;
  bytes_ = *contents;
}

}  // namespace nucleate::io
