#include "widgets/OwnEnvironment.h"

#include <unistd.h>

#include <cstdlib>
#include <set>

namespace warpline {
namespace {

std::set<std::string>& ownEntries()
{
    static std::set<std::string> entries;
    return entries;
}

} // namespace

void setOwnVariable(const std::string& name, const std::string& value)
{
    if (!std::getenv(name.c_str()) && ::setenv(name.c_str(), value.c_str(), 0) == 0)
        ownEntries().insert(name + "=" + value);
}

std::vector<std::string> usersEnvironment()
{
    std::vector<std::string> entries;
    for (char** entry = environ; *entry; ++entry) {
        if (!ownEntries().contains(*entry))
            entries.emplace_back(*entry);
    }
    return entries;
}

} // namespace warpline
