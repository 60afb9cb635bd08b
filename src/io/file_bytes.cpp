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
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw_system_error(what);

  if (path != "-" && S_ISREG(status.st_mode) && status.st_size > 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (mapping == MAP_FAILED) throw_system_error(what);
    owner_.reset(mapping, [size](void* memory) { munmap(memory, size); });
    bytes_ = {static_cast<const char*>(mapping), size};
    is_mapped_ = true;
    return;
  }

  std::string contents;
  std::array<char, 1 << 16> chunk{};
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw_system_error(what);
    contents.append(chunk.data(), count);
  }
  *this = holding(std::move(contents));
}

FileBytes FileBytes::holding(std::string contents) {
  const auto owner = std::make_shared<std::string>(std::move(contents));
  FileBytes file;
  file.owner_ = owner;
  file.bytes_ = *owner;
  return file;
}

void FileBytes::release(std::string_view part) const {
  if (!is_mapped_) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto offset = static_cast<std::size_t>(part.data() - bytes_.data());
  madvise(static_cast<char*>(owner_.get()) + offset / page * page, offset % page + part.size(),
          MADV_DONTNEED);
}

}  // namespace nucleate::io
