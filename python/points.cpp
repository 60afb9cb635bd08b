#include "conversions.hpp"

namespace nucleate {
namespace {

Storage storage_of(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  using enum Storage;
  const auto sized = [&](Storage byte, Storage half, Storage word, Storage wide) {
    return type.bits == 8 ? byte : type.bits == 16 ? half : type.bits == 32 ? word : wide;
  };
  const auto code = static_cast<Code>(type.code);
  if (code == Code::Int) return sized(int8, int16, int32, int64);
  if (code == Code::UInt || code == Code::Bool) return sized(uint8, uint16, uint32, uint64);
  if (code != Code::Float || type.bits < 16 || type.bits > 64) {
    reject("the array must hold integers, or floats of 16 to 64 bits");
  }
  return sized(float16, float16, float32, float64);
}

std::unique_ptr<RowReader> stored_rows(const AnyArray& array, Storage storage) {
  if (array.ndim() != 2) reject("the array must have two dimensions");
  const auto size = static_cast<std::ptrdiff_t>(size_of(storage));
  return std::make_unique<StoredRows>(
      array.data(), storage, array.shape(0), array.shape(1),
      StoredRows::Steps{array.stride(0) * size, array.stride(1) * size});
}

template <class T>
using List = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Wrapped sparse_rows(const List<std::int64_t>& starts, const List<std::int32_t>& columns,
                    const AnyArray& values, std::size_t cols) {
  const MatrixView list = view_of(values);
  if (list.cols() != columns.size()) reject("the sparse matrix has not one value for each index");
  return {{AnyArray(starts), AnyArray(columns), values},
          std::make_unique<SparseRows>(std::span(starts.data(), starts.size()),
                                       std::span(columns.data(), columns.size()), list.data(),
                                       list.type(), cols)};
}

}  // namespace

Viewed::Viewed(const AnyArray& array) {
  if (array.device_type() != nb::device::cpu::value) {
    view_ = view_of(array);
    return;
  }
  reader_ = stored_rows(array, storage_of(array.dtype()));
  view_ = *reader_;
}

Viewed::Viewed(const Points& points) {
  if (const auto* array = std::get_if<AnyArray>(&points)) {
    *this = Viewed(*array);
  } else {
    view_ = *std::get<const Wrapped*>(points)->reader;
  }
}

void bind_points(nb::module_& module) {
  nb::class_<Wrapped>(module, "Wrapped")
      .def_static("sparse", sparse_rows)
      .def_static("bfloat16",
                  [](const AnyArray& bits) {
                    if (bits.itemsize() != 2) reject("bfloat16 has 16 bits");
                    return Wrapped{{bits}, stored_rows(bits, Storage::bfloat16)};
                  })
      .def("__len__", [](const Wrapped& rows) { return rows.reader->rows(); })
      .def_prop_ro("dtype", [](const Wrapped& rows) {
        return rows.reader->type() == ElementType::float32 ? "float32" : "float64";
      });
  module.def("as_floats", [](const Points& points) {
    const Viewed viewed(points);
    const MatrixView rows = viewed;
    return to_numpy(Matrix(rows.type(), rows));
  });
}

}  // namespace nucleate
