#pragma once

#include "core/model/CallStack.h"

#include <map>
#include <memory>

namespace warpline {

class Dictionary;

/// The symbols and debug information of programs and libraries, each read when it is first needed.
class Symbols {
public:
    explicit Symbols(Time builtByUnixNs = timeLimit);
    Symbols(const Symbols&) = delete;
    Symbols& operator=(const Symbols&) = delete;
    ~Symbols();

    /// The frame with its function, file and line, after those that are inlined at its address.
    const std::vector<StackFrame>& framesAt(const StackFrame& raw);

private:
    class Library;

    Time m_builtByUnixNs;
    std::map<std::pair<std::string, std::string>, std::unique_ptr<Library>> m_libraries; ///< By path and build id.
};

/// Finds functions, files and lines for the addresses in every call stack, in the libraries' symbols and debug
/// information. Each stack then begins at its first frame outside CUDA, and inlined functions are frames of their own.
///
/// A frame stays an address if the file at its library's path is no longer the one that ran: if it has another build
/// id or, where the frame has none, if it was changed after `builtByUnixNs`.
void resolveStacks(Dictionary& dictionary, Time builtByUnixNs = timeLimit);

} // namespace warpline
