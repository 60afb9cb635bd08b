#pragma once

#include <variant>

#include "commands.hpp"

namespace nucleate::cli {

/// Help, the version or a usage error has been printed.
struct Exit {
  int status;
};

std::variant<Exit, KMeansCommand, KMedoidsCommand, GenerateCommand> parse_arguments(int argc,
                                                                                    char** argv);

}  // namespace nucleate::cli
