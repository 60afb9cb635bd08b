#pragma once

#include <variant>

#include "commands.hpp"

namespace nucleate::cli {

/// Help, the version or a usage error has been printed.
struct Exit {
  int status;
};

using Request = std::variant<Exit, KMeansCommand, KMedoidsCommand, SubclusterCommand,
                             PredictCommand, GenerateCommand, DevicesCommand, SelfTestCommand>;

Request parse_arguments(int argc, char** argv);

}  // namespace nucleate::cli
