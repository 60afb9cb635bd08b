#include "backend/cuda/wave.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/cpu_session.hpp"
#include "backend/cuda/cuda_back_end.hpp"
#include "backend/cuda/resident.hpp"
#include "core/arithmetic.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cuda {

/// The card's part of one problem's session.
class Wave::Member final : public cpu::Offload {
 public:
  Member(Wave& wave, Seat& seat) : wave_(wave), seat_(seat) {}

  std::string_view device() const override { return wave_.card_.name(); }

  void label(MatrixView centers, std::span<std::int32_t> labels) override {
    ask(Step::label, centers);
    std::copy_n(&wave_.host_labels_[seat_.first_row], labels.size(), labels.begin());
  }

  void add_seeds(MatrixView seeds, bool is_first, double* distances) override {
    seat_.is_first = is_first;
    ask(Step::add_seeds, seeds);
    std::copy_n(&wave_.host_distances_[seat_.first_row], seat_.count, distances);
  }

  std::vector<std::uint64_t> gains(MatrixView candidates, std::span<const SampledRow> sample,
                                   const double* /*distances*/) override {
    seat_.is_first = false;
    seat_.sampled_rows.clear();
    seat_.masses.clear();
    for (const auto [row, mass] : sample) {
      seat_.sampled_rows.push_back(static_cast<std::uint32_t>(row));
      seat_.masses.push_back(mass);
    }
    ask(Step::gains, candidates);
    const Counter* own = &wave_.host_gains_[seat_.first_gain];
    return {own, own + candidates.rows()};
  }

 private:
  void ask(Step step, MatrixView centers) {
    seat_.step = step;
    seat_.centers = Matrix(ElementType::float64, centers);
    wave_.lockstep_.wait();
    seat_.step = Step::none;
  }

  Wave& wave_;
  Seat& seat_;
};

std::size_t Wave::bytes(const BatchProblem& problem) {
  const std::size_t centers =
      std::max(problem.n_clusters, std::min(kMaxSeedBatch, 8 * problem.n_clusters));
  return problem.size() * (2 * row_bytes_of(problem.points) + 40) +
         centers * (problem.points.cols() + 1) * 64;
}

Wave::Wave(Card& card, const Batch& batch, std::span<const std::size_t> problems)
    : card_(card), batch_(batch), problems_(problems), lockstep_(card.workers()) {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  for (const std::size_t index : problems) {
    const BatchProblem& problem = batch.problems[index];
    seats_.push_back({rows_in_place(problem.points), problem.size(), rows, bytes});
    rows += problem.size();
    bytes += round_up(problem.size() * row_bytes_of(problem.points), sizeof(double));
  }
  host_values_.resize(bytes);
  host_labels_.resize(rows);
  host_distances_.resize(rows);
  values_ = card.array<std::byte>(bytes);
  labels_ = card.zeros<std::int32_t>(rows);
  distances_ = card.zeros<double>(rows);
  for (Seat& seat : seats_) {
    seat.rows.values = values_.from(seat.first_byte);
    seat.rows.stride = seat.rows.cols;
  }
}

void Wave::fit(const BatchSolver& solve) {
  const Batch unlimited{batch_.problems, 0, 0};  // The wave as a whole has been counted.
  const auto member = [&](std::size_t i) {
    Workers alone = card_.workers().lane();
    with_job(unlimited, problems_[i], 0, [&](const Job& job) {
      copy_rows(job.points, job.points.type(), &host_values_[seats_[i].first_byte]);
      auto offload = std::make_unique<Member>(*this, seats_[i]);
      solve(problems_[i], job, *cpu::open_session(job, std::move(offload), alone), alone);
    });
  };
  lockstep_.run(seats_.size(), member, [&] { serve(); });
}

void Wave::serve() {
  if (!host_values_.empty()) {
    card_.copy(values_.data(), host_values_.data(), host_values_.size());
    host_values_ = std::vector<std::byte>();
  }
  const std::vector<DirectByGroup::Group> blocks = plan_blocks();
  card_.queue().launch(DirectByGroup{blocks_.copy_of(card_, blocks)}, blocks.size());
  const auto is_asked = [&](Step step) { return std::ranges::contains(seats_, step, &Seat::step); };
  if (is_asked(Step::label)) card_.copy(host_labels_.data(), labels_.data(), host_labels_.size());
  if (is_asked(Step::add_seeds))
    card_.copy(host_distances_.data(), distances_.data(), host_distances_.size());
  card_.copy(host_gains_.data(), first_gain_, host_gains_.size());
}

std::vector<DirectByGroup::Group> Wave::plan_blocks() {
  std::vector<double> all_centers;
  std::vector<std::uint32_t> all_rows;
  std::vector<std::uint64_t> all_masses;
  host_gains_.clear();
  for (Seat& seat : seats_) {
    if (seat.step == Step::none) continue;
    all_centers.insert(all_centers.end(), seat.centers.doubles().begin(),
                       seat.centers.doubles().end());
    if (seat.step != Step::gains) continue;
    all_rows.insert(all_rows.end(), seat.sampled_rows.begin(), seat.sampled_rows.end());
    all_masses.insert(all_masses.end(), seat.masses.begin(), seat.masses.end());
    seat.first_gain = host_gains_.size();
    host_gains_.resize(seat.first_gain + seat.centers.rows());
  }
  const double* centers = centers_.copy_of(card_, all_centers);
  const std::uint32_t* rows = sampled_rows_.copy_of(card_, all_rows);
  const std::uint64_t* masses = masses_.copy_of(card_, all_masses);
  first_gain_ = gains_.zeros(card_, host_gains_.size());

  std::vector<DirectByGroup::Group> blocks;
  for (const Seat& seat : seats_) {
    if (seat.step == Step::none) continue;
    Direct step{seat.rows,           {}, centers,
                seat.centers.rows(), {}, {distances_.from(seat.first_row), seat.is_first}};
    centers += seat.centers.doubles().size();
    std::size_t count = seat.count;
    if (seat.step == Step::label) step.state.labels = labels_.from(seat.first_row);
    if (seat.step == Step::gains) {
      count = seat.masses.size();
      step.picks = {std::exchange(rows, rows + count)};
      step.seeding.masses = std::exchange(masses, masses + count);
      step.seeding.gains = first_gain_ + seat.first_gain;
    }
    for (std::size_t first = 0; first < count; first += kBlock) {
      blocks.push_back({step, first, std::min<std::size_t>(count, first + kBlock)});
    }
  }
  return blocks;
}

std::vector<std::size_t> fit_in_waves(const Batch& batch, const Device& device, Workers& workers,
                                      const BatchSolver& solve) {
  Card card(device, workers);
  const std::size_t all = std::min(card.room(batch.max_memory), std::size_t{4} << 30);
  const std::size_t room = batch.max_memory == 0 ? all : all - std::min(all, batch.held_bytes);
  // The arithmetic of a pass, beyond which a problem fills the card by itself.
  constexpr double kMostWork = 1e9;
  std::vector<std::size_t> large;
  std::vector<std::size_t> wave;
  std::size_t bytes = 0;
  double wave_work = 0;
  const auto fit_wave = [&] {
    if (!wave.empty()) Wave(card, batch, wave).fit(solve);
    wave.clear();
    bytes = 0;
    wave_work = 0;
  };
  for (std::size_t index = 0; index < batch.problems.size(); ++index) {
    const BatchProblem& problem = batch.problems[index];
    workers.report({"fitting groups", index - wave.size() - large.size(), batch.problems.size()});
    const double work = static_cast<double>(problem.size() * problem.points.cols()) *
                        static_cast<double>(problem.n_clusters);
    // A thread to a row suits only short rows.
    const double most = problem.points.cols() > 32 ? kMostWork / 100 : kMostWork;
    if (work > most || Wave::bytes(problem) > room) {
      large.push_back(index);
      continue;
    }
    if (wave.size() == card.tuning().wave_size || bytes + Wave::bytes(problem) > room ||
        wave_work > 30 * kMostWork) {
      fit_wave();
    }
    wave.push_back(index);
    bytes += Wave::bytes(problem);
    wave_work += work;
  }
  fit_wave();
  return large;
}

}  // namespace nucleate::cuda
