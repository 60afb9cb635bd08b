// Distance matrices as text: square or triangular, labelled or bare, PHYLIP, or condensed.
#pragma once

#include "io/file_bytes.hpp"
#include "io/table.hpp"

namespace nucleate::io {

/// The values are square, or condensed to one row or column. Any names are the one side column.
Table parse_text_distances(const FileBytes& file, Wishes wishes);

}  // namespace nucleate::io
