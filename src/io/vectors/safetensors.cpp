#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "io/quote.hpp"
#include "io/vectors/formats.hpp"

namespace nucleate::io {
namespace {

using nlohmann::json;

std::string_view type_named(const std::string& name) {
  using Pair = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Pair, 13> kTypes{{{"BF16", "bf2"},
                                         {"F16", "f2"},
                                         {"F32", "f4"},
                                         {"F64", "f8"},
                                         {"I8", "i1"},
                                         {"I16", "i2"},
                                         {"I32", "i4"},
                                         {"I64", "i8"},
                                         {"U8", "u1"},
                                         {"U16", "u2"},
                                         {"U32", "u4"},
                                         {"U64", "u8"},
                                         {"BOOL", "b1"}}};
  const auto* found = std::ranges::find(kTypes, name, &Pair::first);
  if (found == kTypes.end()) reject("tensors of the type ", quote(name), " are not supported");
  return found->second;
}

std::size_t size_in(const json& list, std::size_t index) {
  if (!list.at(index).is_number_unsigned())
    reject("the header is damaged: a size is not a whole number");
  return list.at(index).get<std::size_t>();
}

const json& choose_tensor(const json& header, const std::string& name) {
  if (!name.empty() && header.contains(name)) return header.at(name);
  std::vector<std::pair<std::size_t, std::string>> matrices;
  for (const auto& [key, tensor] : header.items()) {
    if (key != "__metadata__" && tensor.at("shape").size() == 2)
      matrices.emplace_back(size_in(tensor.at("shape"), 0), key);
  }
  if (name.empty() && matrices.size() == 1) return header.at(matrices[0].second);
  if (matrices.empty()) reject("no tensor has two dimensions");
  std::ranges::stable_sort(matrices, std::greater{},
                           [](const auto& matrix) { return matrix.first; });
  matrices.resize(std::min<std::size_t>(matrices.size(), 8));
  std::string list;
  for (const auto& [rows, key] : matrices)
    list += concat("\n  ", printable(key.substr(0, 200)), " (", rows, " rows)");
  reject(name.empty() ? "there are several tensors" : "there is no tensor " + quote(name),
         "; name one with --tensor. The longest are", list);
}

}  // namespace

StoredArray parse_safetensors(std::string_view bytes, const std::string& name) try {
  constexpr std::size_t kLongestHeader = 100'000'000;  // The format's own limit.
  const std::size_t length = bytes.size() < 8 ? 8 : read_little_endian<std::uint64_t>(bytes);
  if (length > kLongestHeader)
    reject("the header claims ", length, " bytes, above the limit of ", kLongestHeader);
  if (8 + length > bytes.size()) reject("the file is cut off in its header");
  const json header = json::parse(bytes.substr(8, length));
  const json& tensor = choose_tensor(header, name);
  const json& shape = tensor.at("shape");
  if (shape.empty() || shape.size() > 2)
    reject("the tensor has ", shape.size(), " dimensions; it needs rows and columns");
  const std::string_view data = bytes.substr(8 + length);
  const std::size_t begin = size_in(tensor.at("data_offsets"), 0);
  const std::size_t end = size_in(tensor.at("data_offsets"), 1);
  if (begin > end || end > data.size()) {
    reject("the file is cut off: the tensor is at bytes ", begin, " to ", end, ", but only ",
           data.size(), " follow the header");
  }
  return {type_named(tensor.at("dtype").get<std::string>()), size_in(shape, 0),
          shape.size() == 2 ? size_in(shape, 1) : 1, data.substr(begin, end - begin)};
} catch (const json::exception& error) {
  reject("the safetensors header is damaged: ",
         printable(std::string_view(error.what()).substr(0, 200)));
}

}  // namespace nucleate::io
