#include "checkpoint/checkpoint.hpp"

#include <atomic>
#include <chrono>
#include <filesystem>
#include <map>

#include "backend/gpu_memory.hpp"
#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/rows/sparse_rows.hpp"
#include "core/settings.hpp"
#include "io/file_bytes.hpp"
#include "io/quote.hpp"
#include "io/whole_file.hpp"

namespace nucleate {
namespace {

constexpr std::string_view kMagic = "nucleate checkpoint\n";
constexpr std::string_view kDamaged = "the checkpoint is damaged; delete it to start afresh";

std::uint64_t hash_of_row(MatrixView points, std::size_t row) {
  if (!is_sparse(points)) return hash_of(fetch_row(points, row), row_bytes_of(points));
  return with_element_type(points.type(), [&]<class T>(T) {
    const SparseRow<T> own = Entries(points).row<T>(row);
    return 3 * hash_of(own.columns, own.size * sizeof(std::int32_t)) +
           hash_of(own.values, own.size * sizeof(T));
  });
}

}  // namespace

std::uint64_t fingerprint_of(MatrixView points, const Weights& weights, const Peers& peers,
                             Workers& workers) {
  const OnHost on_host(points);
  std::atomic<std::uint64_t> own = 0;
  workers.for_ranges({points.rows(), points.cols() + 20}, [&](Range range) {
    const auto add = [&](std::size_t first, MatrixView rows) {
      std::uint64_t sum = 0;
      for (std::size_t i = 0, row = range.begin + first; i < rows.rows(); ++i, ++row) {
        const Random place = Random(peers.first_row() + row).fork(hash_of_row(rows, i));
        sum += place.fork(std::bit_cast<std::uint64_t>(weights[row])).next();
      }
      own += sum;
    };
    const MatrixView rows = slice(on_host, range.begin, range.size());
    is_sparse(rows) ? add(0, rows) : for_plain_tiles(rows, add);
  });
  std::uint64_t all = points.cols();
  for (const std::uint64_t part : peers.one_each(own.load())) all += part;
  return all;
}

class Checkpoint::File {
 public:
  File(std::string path, std::string settings, std::uint64_t fingerprint, const Peers& peers)
      : path_(std::move(path)),
        settings_(std::move(settings)),
        fingerprint_(fingerprint),
        writes_(peers.rank() == 0) {
    const bool exists = writes_ && std::filesystem::exists(path_);
    opened_ = std::move(peers.gather(exists ? io::FileBytes(path_).view() : "").front());
    try {
      if (!opened_.empty()) parse();
    } catch (const std::invalid_argument& error) {
      reject(io::printable(path_), ": ", error.what());
    }
    if (opened_.empty()) flush();
  }

  File(const File&) = delete;
  File& operator=(const File&) = delete;

  /// For a fit that is cancelled.
  ~File() {
    try {
      flush();
    } catch (const std::exception&) {
      return;  // The file is still whole, and the first failure is the one to report.
    }
  }

  std::string_view stored(const std::string& place) const {
    const auto entry = restorable_.find(place);
    return entry == restorable_.end() ? "" : entry->second;
  }

  void clear(const std::string& place) {
    std::erase_if(entries_, [&](const auto& entry) { return entry.first.starts_with(place); });
  }

  void store(const std::string& place, std::string bytes) {
    if (!writes_) return;
    clear(place);
    entries_[place] = std::move(bytes);
    is_behind_ = true;
    if (Clock::now() >= next_write_) flush();
  }

  void flush() {
    if (!writes_ || !std::exchange(is_behind_, false)) return;
    const Clock::time_point began = Clock::now();
    io::WholeFile file(path_);
    file.append(kMagic);
    const auto add = [&](std::string_view text) {
      std::string head;
      put(head, std::array{text.size(), hash_of(text.data(), text.size())});
      file.append(head);
      file.append(text);
    };
    add(settings_);
    add(std::to_string(fingerprint_));
    for (const auto& [place, bytes] : entries_) {
      add(place);
      add(bytes);
    }
    add("");
    file.commit();
    next_write_ = Clock::now() + 4 * (Clock::now() - began);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void parse() {
    std::string_view rest = opened_;
    if (!rest.starts_with(kMagic)) reject("this is not a checkpoint, and will not be replaced");
    rest.remove_prefix(kMagic.size());
    const auto next = [&] {
      std::array<std::size_t, 2> head{};
      take(rest, head);
      const std::string_view text = rest.substr(0, head[0]);
      if (hash_of(text.data(), text.size()) != head[1]) reject(kDamaged);
      rest.remove_prefix(text.size());
      return text;
    };
    constexpr std::string_view kAdvice = "; delete it to start afresh";
    if (const auto saved = next(); saved != settings_) {
      const auto [there, here] = first_difference(saved, settings_);
      reject("the checkpoint is from other options: it has ", io::printable(there),
             ", and this run has ", here, kAdvice);
    }
    if (next() != std::to_string(fingerprint_)) {
      reject("the checkpoint is from other data or weights", kAdvice);
    }
    for (std::string place(next()); !place.empty(); place = next()) {
      const std::string_view bytes = restorable_[place] = next();
      if (writes_) entries_[place] = bytes;
    }
  }

  std::string path_;
  std::string settings_;
  std::uint64_t fingerprint_;
  bool writes_;
  std::string opened_;
  std::map<std::string, std::string_view> restorable_;
  std::map<std::string, std::string> entries_;
  bool is_behind_ = true;
  Clock::time_point next_write_;
};

Checkpoint::Checkpoint(const std::string& path, const std::string& settings,
                       std::uint64_t fingerprint, const Peers& peers)
    : file_(std::make_shared<File>(path, concat("version=", version(), ' ', settings), fingerprint,
                                   peers)),
      place_("/") {}

Checkpoint Checkpoint::within(std::string_view name) const {
  Checkpoint inner = *this;
  if (file_) inner.place_.append(name).append("/");
  return inner;
}

void Checkpoint::clear() const {
  if (file_) file_->clear(place_);
}

void Checkpoint::flush() const {
  if (file_) file_->flush();
}

void Checkpoint::store(std::string bytes) const { file_->store(place_, std::move(bytes)); }

std::string_view Checkpoint::stored() const { return file_->stored(place_); }

void Checkpoint::append(std::string& bytes, const void* from, std::size_t size) {
  bytes += std::string_view(static_cast<const char*>(from), size);
}

void Checkpoint::extract(std::string_view& bytes, void* to, std::size_t size) {
  if (bytes.size() < size) reject(kDamaged);
  bytes.remove_prefix(bytes.copy(static_cast<char*>(to), size));
}

}  // namespace nucleate
