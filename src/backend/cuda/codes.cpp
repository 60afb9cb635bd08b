#include "backend/cuda/codes.hpp"

#include "core/errors.hpp"

namespace nucleate::cuda {

void check_fits_kernels(std::size_t rows, std::size_t cols) {
  constexpr std::size_t kMaxCardRows = std::size_t{1} << 32;
  if (rows > kMaxCardRows || cols > kMaxCodedCols) {
    reject("the data is ", rows, " x ", cols, "; the limit on a GPU is ", kMaxCardRows, " x ",
           kMaxCodedCols);
  }
}

Codes::Codes(Card& card, std::size_t rows, std::size_t cols)
    : depth_(round_up(cols, kProductPadding)),
      codes_(card.zeros<std::int8_t>((rows + kProductPadding) * depth_)),
      infos_(card.array<CodeInfo>(rows)) {}

void Codes::encode(Card& card, Rows rows, Picks picks, std::size_t count, Frame frame,
                   const double* factors) {
  card.queue().launch(Encode{rows, picks, factors, frame, depth_, codes_.data(), infos_.data()},
                      count);
}

void Codes::gather(Card& card, const Codes& from, Picks picks, std::size_t count) {
  card.queue().launch(Gather{from.codes_.data(), depth_ / 4, depth_ / 4, picks, codes_.data()},
                      count);
}

void Codes::multiply(Card& card, std::size_t first, std::size_t count, const Codes& targets,
                     std::size_t target_count, std::int32_t* out) const {
  card.queue().multiply(targets.codes_.data(), round_up(target_count, kProductPadding),
                        codes_.from(first * depth_), round_up(count, kProductPadding), depth_, out);
}

}  // namespace nucleate::cuda
