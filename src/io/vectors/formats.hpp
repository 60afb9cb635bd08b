// The other files that vectors come in. All are little-endian but IDX.
#pragma once

#include "io/vectors/stored_array.hpp"

namespace nucleate::io {

/// TEXMEX's .fvecs, .bvecs and .ivecs: each row starts with its length in 32 bits.
StoredArray parse_vecs(std::string_view bytes, std::string_view type);

/// Big ANN's .fbin, .u8bin and .i8bin: the rows and the columns in 32 bits each, then the values.
StoredArray parse_bin(std::string_view bytes, std::string_view type);

/// MNIST's format. All dimensions after the first make one row.
bool is_idx(std::string_view bytes);
StoredArray parse_idx(std::string_view bytes);

/// Without a `name`, the file must have just one tensor of two dimensions.
StoredArray parse_safetensors(std::string_view bytes, const std::string& name);

}  // namespace nucleate::io
