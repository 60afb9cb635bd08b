#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <filesystem>
#include <set>
#include <sstream>
#include <string>

namespace nucleate::cli {
namespace {

constexpr int kUsageError = 2;

/// Decimal digits only: CLI11 would read 010 as eight, and -1 as a huge number.
CLI::Validator whole_number(std::uint64_t least) {
  const auto check = [least](std::string& text) {
    std::uint64_t value = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || *rest != '\0' || value < least) {
      return "needs a whole number of at least " + std::to_string(least) + ", not '" + text + "'";
    }
    text = std::to_string(value);
    return std::string();
  };
  return {check, ""};
}

CLI::Validator output_path(const std::string& one = ".csv", const std::string& other = ".npy") {
  const auto check = [=](const std::string& path) {
    const bool known = path.ends_with(one) || path.ends_with(other);
    return known ? "" : "'" + path + "' must end in " + one + " or " + other;
  };
  return {check, ""};
}

std::size_t parse_number(const std::string& option, std::string text, std::uint64_t least) {
  if (const std::string error = whole_number(least)(text); !error.empty())
    throw CLI::ValidationError(option, error);
  return std::stoull(text);
}

/// Numbers and ranges, such as 2..12 or 8,16,32.
std::vector<std::size_t> parse_ks(const std::string& text) {
  constexpr std::size_t kMost = 1000;
  std::set<std::size_t> ks;
  std::istringstream items(text + ',');
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    const std::size_t dots = item.find("..");
    const std::size_t first = parse_number("-k", item.substr(0, dots), 1);
    const std::size_t more =
        dots == item.npos ? 0 : parse_number("-k", item.substr(dots + 2), first) - first;
    for (std::size_t i = 0; i <= std::min(more, kMost); ++i) ks.insert(first + i);
    if (ks.size() > kMost) throw CLI::ValidationError("-k", "at most 1000 values can be tried");
  }
  return {ks.begin(), ks.end()};
}

CLI::Option* add_columns(CLI::App& app, const std::string& option,
                         std::vector<std::string>& entries, const std::string& help) {
  const auto add = [&entries](const std::string& entry) { entries.push_back(entry); };
  return app.add_option_function<std::string>(option, add, help)
      ->trigger_on_parse()
      ->type_name("LIST");
}

template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& name, Number& value, std::uint64_t least,
                        const std::string& help) {
  CLI::Option* option = app.add_option(name, value, help)->transform(whole_number(least));
  if (value >= least) option->capture_default_str();
  return option->type_name("N");
}

/// A name that the library does not know is bad usage.
template <class Value>
Value checked(const std::string& option, Value (*named)(std::string_view),
              const std::string& name) {
  try {
    return named(name);
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError(option, error.what());
  }
}

template <class Value>
CLI::Option* add_name(CLI::App& app, const std::string& option, Value& value,
                      Value (*named)(std::string_view), const std::string& help) {
  const auto set = [&value, option, named](const std::string& name) {
    value = checked(option, named, name);
  };
  return app.add_option_function<std::string>(option, set, help)->type_name("NAME");
}

void add_stop_options(CLI::App& app, std::size_t& max_iter, double& tol) {
  add_number(app, "--max-iter", max_iter, 1, "Most iterations in a run");
  app.add_option("--tol", tol, "Stop at moves this small, relative to the variance")
      ->check(CLI::Range(0.0, 1e300).description(""))
      ->capture_default_str();
}

void add_kmeans_options(CLI::App& app, KMeansCommand& command) {
  KMeansOptions& options = command.options;
  const auto set_init = [&](const std::string& init) {
    if (init == "random") options.init = Init::random;
    if (init == "random" || init == "k-means++") return;
    if (!std::filesystem::exists(init)) {
      throw CLI::ValidationError("--init", "'" + init + "' is not k-means++, random or a file");
    }
    command.initial_centers = init;
  };
  app.add_option_function<std::string>("--init", set_init,
                                       "k-means++, random, or a file of centres")
      ->default_str("k-means++");
  add_number(app, "--n-init", options.n_init, 1,
             "Runs to keep the best of (default: 1; 10 if random)");
  add_stop_options(app, options.max_iter, options.tol);
  add_name(app, "--algorithm", options.algorithm, algorithm_named,
           "auto, the quickest way to a low loss, or lloyd")
      ->default_str("auto");
  add_name(app, "--effort", options.effort, effort_named,
           "How long auto searches: low, medium or high")
      ->default_str("medium");
  add_name(app, "--metric", options.metric, metric_named, "euclidean or cosine")
      ->check(CLI::IsMember({"euclidean", "l2", "cosine"}).description(""))
      ->default_str("euclidean");
  add_number(app, "--size-min", options.size_min, 0, "Fewest rows in a cluster");
  add_number(app, "--size-max", options.size_max, 1, "Most rows in a cluster (default: no limit)");
  add_name(app, "--empty-clusters", options.empty_clusters, empty_clusters_named,
           "What an empty cluster does: relocate or keep")
      ->default_str("relocate");
}

void add_kmedoids_options(CLI::App& app, KMedoidsCommand& command) {
  KMedoidsOptions& options = command.options;
  CLI::Option* distances =
      app.add_flag("--distances", command.distances,
                   "FILE is a distance matrix: square, triangular, PHYLIP or condensed");
  const auto set_metric = [&](const std::string& name) {
    if (name == "precomputed") {
      command.distances = true;
    } else {
      options.metric = checked("--metric", metric_named, name);
    }
  };
  app.add_option_function<std::string>("--metric", set_metric,
                                       "euclidean, sqeuclidean, manhattan, chebyshev, cosine, "
                                       "haversine, hamming, jaccard or gower")
      ->type_name("NAME")
      ->default_str("euclidean")
      ->excludes(distances);
  add_columns(app, "--categorical-features", command.wishes.categorical,
              "For gower: numeric columns that name categories")
      ->excludes(distances);
  add_name(app, "--method", options.method, medoid_method_named,
           "auto, swap, alternate or narrowed")
      ->default_str("auto");
  add_name(app, "--effort", options.effort, effort_named, "low, medium or high")
      ->default_str("medium");
  const auto set_init = [&](const std::string& text) {
    if (text.find_first_of("0123456789") == text.npos) {
      options.init = checked("--init", medoid_init_named, text);
      return;
    }
    std::istringstream rows(text);
    for (std::string row; std::getline(rows >> std::ws, row, ',');) {
      command.initial_medoids.push_back(parse_number("--init", row, 0));
    }
  };
  app.add_option_function<std::string>("--init", set_init,
                                       "k-medoids++, random, build, or rows such as 0,17,42")
      ->default_str("k-medoids++");
  add_number(app, "--n-init", options.n_init, 1, "Runs to keep the best of");
  add_number(app, "--max-iter", options.max_iter, 0, "Most passes or iterations in a run");
}

void add_subcluster_options(CLI::App& app, SubclusterCommand& command) {
  SubclusterOptions& options = command.options;
  Compression& compression = options.compression;
  add_name(app, "--scheme", compression.scheme, scheme_named, "unequal or equal groups")
      ->default_str("unequal");
  const auto set_groups = [&](const std::string& text) {
    if (text != "auto") compression.n_subclusters = parse_number("--n-subclusters", text, 1);
  };
  app.add_option_function<std::string>("--n-subclusters", set_groups, "Number of groups")
      ->type_name("N")
      ->default_str("auto");
  app.add_option("--compression", compression.ratio, "Rows for each local centre")
      ->check(CLI::Range(1.0, 1e300).description(""))
      ->capture_default_str();
  add_name(app, "--landmark-metric", compression.landmark_metric, landmark_metric_named,
           "euclidean or manhattan")
      ->default_str("euclidean");
  app.add_flag("--refine", options.refine, "Finish with Lloyd's iterations on all rows");
  add_number(app, "--n-init", options.n_init, 1, "Runs to keep the best of")->default_str("1");
  add_stop_options(app, options.max_iter, options.tol);
}

void add_execution_options(CLI::App& app, Execution& execution) {
  app.add_option("--device", execution.device, "auto, cpu, cuda, ascend or one such as cuda:1")
      ->capture_default_str();
  add_number(app, "--threads,--n-threads", execution.n_threads, 1, "Default: every CPU allowed");
  app.add_option("--max-memory", execution.max_memory, "Working memory, such as 500MB")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->check(whole_number(1))
      ->type_name("SIZE");
}

void add_input_options(CLI::App& app, InputCommand& command) {
  io::Wishes& wishes = command.wishes;
  app.add_option("FILE", command.inputs,
                 "Tables or vectors, or a folder of them; - is standard input")
      ->required();
  add_columns(app, "--columns", wishes.columns,
              "Use only these: names, or positions from 0, such as age,income or 2..5");
  add_columns(app, "--ignore", wishes.ignored, "Leave these columns out");
  app.add_flag_function(
      "--header,!--no-header", [&](std::int64_t count) { wishes.has_header = count > 0; },
      "Whether a line names the columns (default: as it looks)");
  app.add_option_function<std::string>(
         "--decimal",
         [&](const std::string& mark) { wishes.decimal_mark = mark == "comma" ? ',' : '.'; },
         "The decimal mark (default: as the numbers show)")
      ->check(CLI::IsMember({"point", "comma"}));
  app.add_option("--tensor", wishes.tensor, "Which tensor of a safetensors file")
      ->type_name("NAME");
  app.add_option("--labels", command.labels, "Write each row's cluster (.csv or .npy)")
      ->check(output_path())
      ->type_name("FILE");
  app.add_flag("--json", command.json, "Print the summary as one JSON object");
  app.add_flag("--verbose", command.verbose, "Show progress even if not on a terminal");
  add_execution_options(app, command.execution);
  app.final_callback([&] { wishes.n_threads = command.execution.n_threads; });
}

template <class Command>
CLI::App* add_fit(CLI::App& parent, const std::string& name, const std::string& help,
                  Command& command, void (*add_own_options)(CLI::App&, Command&)) {
  CLI::App& app = *parent.add_subcommand(name, help);
  app.add_option_function<std::string>(
         "-k,--n-clusters", [&](const std::string& text) { command.ks = parse_ks(text); },
         "Number of clusters, or several to choose from, such as 2..12")
      ->required()
      ->type_name("N");
  add_own_options(app, command);
  add_number(app, "--seed,--random-state", command.seed, 0, "The same seed gives the same result");
  app.add_option("--weights", command.weights, "A column, or a file with one weight for each row")
      ->type_name("NAME");
  const auto set_scale = [&](const std::string& kind) {
    if (kind != "none")
      command.scale = kind == "minmax" ? Scaling::Kind::minmax : Scaling::Kind::standard;
  };
  app.add_option_function<std::string>("--scale", set_scale, "Give every column the same say")
      ->check(CLI::IsMember({"none", "standard", "minmax"}))
      ->default_str("none");
  app.add_option("--centers", command.centers, "Write the centres (.csv or .npy)")
      ->check(output_path())
      ->type_name("FILE");
  app.add_option("--model", command.model, "Write a model, for predict and for Python")
      ->type_name("FILE");
  app.add_option("--report", command.report, "Write a page of pictures (.html)")
      ->check(output_path(".html", ".htm"))
      ->type_name("FILE");
  app.add_option("--checkpoint", command.checkpoint,
                 "Keep the progress here, and go on from it if it exists")
      ->type_name("FILE");
  add_input_options(app, command);
  return &app;
}

void add_generate(CLI::App& parent, GenerateCommand& command) {
  CLI::App& app = *parent.add_subcommand("generate", "Write random data to try things on");
  app.add_option("FILE,-o,--output", command.output, ".npy or .csv")
      ->check(output_path())
      ->required();
  app.add_option("--kind", command.kind, "Gaussian blobs, or uniform on [0, 10)")
      ->check(CLI::IsMember({"blobs", "uniform"}))
      ->capture_default_str();
  add_number(app, "-n,--n-samples", command.n_samples, 1, "Rows");
  add_number(app, "-d,--n-features", command.n_features, 1, "Columns");
  add_number(app, "-k,--n-clusters", command.n_clusters, 1, "Blobs");
  app.add_option("--dtype", command.dtype, "Precision of the values")
      ->check(CLI::IsMember({"float32", "float64"}))
      ->capture_default_str();
  add_number(app, "--seed", command.seed, 0, "The same seed gives the same data");
}

}  // namespace

Request parse_arguments(int argc, char** argv) {
  CLI::App app("Fast, exact clustering", "nucleate");
  app.set_version_flag("--version", "nucleate " + std::string(version()));
  app.require_subcommand(0, 1);
  KMeansCommand kmeans;
  KMedoidsCommand kmedoids;
  SubclusterCommand subcluster;
  GenerateCommand generate;
  const CLI::App* kmeans_app =
      add_fit(app, "kmeans", "Cluster the rows of a file with k-means", kmeans, add_kmeans_options);
  const CLI::App* kmedoids_app =
      add_fit(app, "kmedoids", "Cluster rows or a distance matrix around typical rows", kmedoids,
              add_kmedoids_options);
  const CLI::App* subcluster_app =
      add_fit(app, "subcluster", "Run k-means on the local centres of groups of rows", subcluster,
              add_subcluster_options);
  PredictCommand predict;
  CLI::App* predict_app = app.add_subcommand("predict", "Label rows by a saved model");
  predict_app->add_option("MODEL", predict.model, "From --model, or from Python's save")
      ->required();
  add_input_options(*predict_app, predict);
  add_generate(app, generate);
  DevicesCommand devices;
  CLI::App* devices_app =
      app.add_subcommand("devices", "List the devices, and why any is unusable");
  devices_app->add_flag("--json", devices.json, "Print them as a JSON array");
  SelfTestCommand selftest;
  CLI::App* selftest_app = app.add_subcommand("selftest", "Check a device against the reference");
  selftest_app->add_option("--device", selftest.execution.device)->capture_default_str();
  add_number(*selftest_app, "--n-problems", selftest.problems, 1, "Inputs to try");
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty())
      throw CLI::RequiredError("A subcommand (kmeans, kmedoids, subcluster, predict, ...)");
  } catch (const CLI::ParseError& error) {
    return Exit{app.exit(error) == 0 ? 0 : kUsageError};
  }
  if (kmeans_app->parsed()) return kmeans;
  if (kmedoids_app->parsed()) return kmedoids;
  if (subcluster_app->parsed()) return subcluster;
  if (predict_app->parsed()) return predict;
  if (devices_app->parsed()) return devices;
  if (selftest_app->parsed()) return selftest;
  return generate;
}

}  // namespace nucleate::cli
