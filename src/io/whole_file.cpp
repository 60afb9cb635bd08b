#include "io/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>
#include <utility>

#include "core/errors.hpp"

namespace nucleate::io {

WholeFile::WholeFile(const std::string& path)
    : what_("cannot write " + path),
      target_(std::filesystem::weakly_canonical(std::filesystem::absolute(path))),
      temporary_(target_.parent_path() / concat(".nucleate-", std::random_device()(), ".part")),
      file_(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666), what_) {
  // A private file stays private when it is replaced.
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) fchmod(file_.get(), old.st_mode & 0777);
}

WholeFile::~WholeFile() { unlink(temporary_.c_str()); }

void WholeFile::append(std::string_view bytes) {
  constexpr std::size_t kChunk = 1 << 16;
  if (pending_.size() + bytes.size() < kChunk) {
    pending_ += bytes;
    return;
  }
  write_out(pending_);
  pending_.clear();
  write_out(bytes);
}

void WholeFile::write_out(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) throw_system_error(what_);
    bytes.remove_prefix(written);
  }
}

void WholeFile::rewrite_start(std::string_view bytes) {
  write_out(std::exchange(pending_, {}));
  if (pwrite(file_.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw_system_error(what_);
}

void WholeFile::finish() {
  if (is_finished_) return;
  write_out(std::exchange(pending_, {}));
  if (fsync(file_.get()) != 0) throw_system_error(what_);
  is_finished_ = true;
}

void WholeFile::commit() {
  finish();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw_system_error(what_);
}

}  // namespace nucleate::io
