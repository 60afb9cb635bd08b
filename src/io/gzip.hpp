#pragma once

#include <string>
#include <string_view>

namespace nucleate::io {

bool is_gzip(std::string_view bytes);

/// Unpacks every member. Past 256 MiB, it refuses what has grown over 200-fold, as no data does.
std::string gunzip(std::string_view bytes);

}  // namespace nucleate::io
