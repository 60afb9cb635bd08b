#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace nucleate::io {

/// Writes beside the target and renames on `commit`, so that a failure leaves any old file intact.
class WholeFile {
 public:
  explicit WholeFile(const std::string& path);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  void append(std::string_view bytes);
  /// Replaces the first bytes.
  void rewrite_start(std::string_view bytes);
  /// Puts all on the disk, so that `commit` has little left that could fail. Nothing may be
  /// added after it.
  void finish();
  void commit();

 private:
  void write_out(std::string_view bytes);

  std::string what_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor file_;
  std::string pending_;
  bool is_finished_ = false;
};

}  // namespace nucleate::io
