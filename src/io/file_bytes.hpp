#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace nucleate::io {

/// A file's contents: mapped where it can be, and read where it is a pipe. "-" is standard input.
class FileBytes {
 public:
  explicit FileBytes(const std::string& path);

  /// Stays at the same address when this object moves.
  std::string_view view() const { return bytes_; }

 private:
  std::shared_ptr<void> owner_;
  std::string_view bytes_;
};

}  // namespace nucleate::io
