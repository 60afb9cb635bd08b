// The bytes of a model file. docs/files.md has the format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "nucleate/model.hpp"

namespace nucleate::io {

std::string encode_model(const Model& model);
Model decode_model(std::string_view bytes);

/// 64-bit FNV-1a.
std::uint64_t checksum_of(std::string_view bytes);

}  // namespace nucleate::io
