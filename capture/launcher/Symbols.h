#pragma once

#include "core/model/CallStack.h"

#include <map>
#include <memory>

namespace warpline {

class Dictionary;

/// Finds functions, files and lines for the addresses in call stacks, in the libraries' symbols and debug information.
class Symbols {
public:
    Symbols();
    Symbols(const Symbols&) = delete;
    Symbols& operator=(const Symbols&) = delete;
    ~Symbols();

    /// The stack from its first frame outside CUDA, with inlined functions as frames of their own. Frames that cannot
    /// be resolved stay as they are. `call` is the name of the call that it was taken in.
    std::string resolve(std::string_view stack, std::string_view call);

private:
    class Library;

    std::map<std::string, std::unique_ptr<Library>> m_libraries;
};

/// Resolves every stack in place.
void resolveStacks(Dictionary& dictionary);

} // namespace warpline
