#pragma once

#include "core/store/File.h"

#include <vector>

namespace warpline {

enum class Overwrite : bool { No, Yes };

/// A result that appears under its name whole or not at all. Until publish() it is a hidden file beside its
/// destination, and an earlier file of that name is untouched.
class OutputFile {
public:
    /// Fails at once if the destination exists and may not be replaced, or cannot be written.
    OutputFile(std::string path, Overwrite overwrite);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Throws what the constructor would, and leaves nothing behind.
    static void check(const std::string& path, Overwrite overwrite) { const OutputFile trial(path, overwrite); }

    File& file() { return m_file; }
    /// For a library that must open the file itself.
    const std::string& hiddenPath() const { return m_hiddenPath; }
    void publish();

private:
    File createHidden();

    std::string m_path;
    Overwrite m_overwrite;
    std::string m_hiddenPath;
    File m_file;
};

/// What to call the traces of a command: "app" for ./app, but "train" for python3 train.py.
std::string traceStemFor(const std::vector<std::string>& command);

/// `folder/stem-001.wlt`, with a number above all that are in use there.
std::string nextNumberedTrace(const std::string& folder, const std::string& stem);

} // namespace warpline
