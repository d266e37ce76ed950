#pragma once

#include <string>
#include <vector>

namespace warpline {

/// Sets a variable for the libraries of this process, unless the user has. Programs that we run do not get it.
void setOwnVariable(const std::string& name, const std::string& value);

/// NAME=VALUE for each of the other variables.
std::vector<std::string> usersEnvironment();

} // namespace warpline
