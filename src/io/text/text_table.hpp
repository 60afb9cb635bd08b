// A table as text. docs/files.md has the rules.
#pragma once

#include "io/file_bytes.hpp"
#include "io/table.hpp"

namespace nucleate::io {

/// The table's cells refer to the file's bytes.
Table parse_text(const FileBytes& file, const Wishes& wishes);

}  // namespace nucleate::io
