#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace nucleate::io {

/// A file's contents: mapped where it can be, and read where it is a pipe. "-" is standard input.
class FileBytes {
 public:
  explicit FileBytes(const std::string& path);
  /// Bytes that are already in memory.
  static FileBytes holding(std::string contents);

  /// Stays at the same address when this object moves.
  std::string_view view() const { return bytes_; }
  bool is_mapped() const { return is_mapped_; }
  /// Lets the system take back the memory of a part, which stays readable.
  void release(std::string_view part) const;

 private:
  FileBytes() = default;

  bool is_mapped_ = false;
  std::shared_ptr<void> owner_;
  std::string_view bytes_;
};

}  // namespace nucleate::io
