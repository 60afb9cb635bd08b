#pragma once

#include "conversions.hpp"

namespace nucleate {

/// The communicator behind `nucleate.mpi._Link`, or None. The object must outlive it.
class Link final : public Communicator {
 public:
  explicit Link(nb::handle link)
      : link_(link),
        rank_(link.is_none() ? 0 : nb::cast<std::size_t>(link.attr("rank"))),
        size_(link.is_none() ? 1 : nb::cast<std::size_t>(link.attr("size"))) {}

  const Communicator* if_any() const { return size_ > 1 ? this : nullptr; }
  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }

  void all_gather(std::span<const std::byte> own, std::span<std::byte> all,
                  std::span<const std::size_t> sizes) const override {
    const nb::gil_scoped_acquire gil;
    link_.attr("all_gather")(memory_of(own, PyBUF_READ), memory_of(all, PyBUF_WRITE),
                             std::vector(sizes.begin(), sizes.end()));
  }

  void all_sum(std::span<double> values) const override {
    const nb::gil_scoped_acquire gil;
    link_.attr("all_sum")(memory_of(std::as_bytes(values), PyBUF_WRITE));
  }

 private:
  static nb::object memory_of(std::span<const std::byte> bytes, int access) {
    static char nothing = 0;
    char* start =
        bytes.empty() ? &nothing : const_cast<char*>(reinterpret_cast<const char*>(bytes.data()));
    return nb::steal(PyMemoryView_FromMemory(start, std::ssize(bytes), access));
  }

  nb::handle link_;
  std::size_t rank_;
  std::size_t size_;
};

}  // namespace nucleate
