#pragma once

// For runs that the user does not watch.

#include <string>

namespace warpline {

struct Run;

/// A hidden folder for as long as it lives. It lies beside a trace, where the ranks of a job on other hosts can reach
/// it.
class WorkFolder {
public:
    explicit WorkFolder(const std::string& trace);
    WorkFolder(const WorkFolder&) = delete;
    WorkFolder& operator=(const WorkFolder&) = delete;
    ~WorkFolder();

    std::string path;
};

/// A sentence. After a failure, it quotes the last line of the file `output`.
std::string howItEnded(const Run& run, const std::string& output);

} // namespace warpline
