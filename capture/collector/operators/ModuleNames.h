#pragma once

#include "capture/stacks/PythonLayout.h"

#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace warpline {

/// The paths of `nn.Module` objects, as named_modules() gives them after the class of the outermost. Any thread may
/// ask.
class ModuleNames {
public:
    /// With No, a module that is not known yet has an empty path.
    enum class MayWait : bool { No, Yes };

    explicit ModuleNames(const Python& python) : m_python(python) {}

    /// `called` are the modules that this thread is in, the outermost first. It takes the GIL once for each model that
    /// is new, and runs no Python code.
    std::vector<std::string> pathsOf(std::span<const Address> called, MayWait mayWait);
    std::string classOf(Address object) const;

private:
    struct Known {
        Address type = 0; ///< An address can be used again.
        std::string path;
    };

    Address typeOf(Address object) const;
    std::string knownPathOf(Address module);
    void learnAllWithin(Address root, const std::string& path, bool renames);

    Python m_python;
    std::mutex m_mutex; ///< Never held while the GIL is waited for.
    std::unordered_map<Address, Known> m_known;
};

} // namespace warpline
