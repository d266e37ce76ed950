#include "capture/collector/operators/ModuleNames.h"

#include "capture/collector/PythonStack.h"

#include <ranges>

namespace warpline {
namespace {

/// A function of Python's stable interface, with addresses for its objects.
template <typename Result, typename... Arguments>
Result callPython(const char* name, Arguments... arguments)
{
    return exported<Result (*)(Arguments...)>(name)(arguments...);
}

/// Holds the GIL, and keeps an exception that is on its way.
class InPython {
public:
    InPython() { callPython<void>("PyErr_Fetch", &m_type, &m_value, &m_traceback); }
    InPython(const InPython&) = delete;
    InPython& operator=(const InPython&) = delete;
    ~InPython()
    {
        callPython<void>("Py_DecRef", m_member);
        callPython<void>("PyErr_Restore", m_type, m_value, m_traceback);
        callPython<void>("PyGILState_Release", m_state);
    }

    /// With their names. The module keeps them alive.
    std::vector<std::pair<std::string, Address>> childrenOf(Address module) const
    {
        std::vector<std::pair<std::string, Address>> children;
        // The generic way passes over a class's own __getattr__. A scripted module has no dictionary, and gives none.
        const auto all = callPython<Address>("PyObject_GenericGetAttr", module, m_member);
        Address name = 0;
        Address child = 0;
        for (std::ptrdiff_t place = 0; all != 0 && callPython<int>("PyDict_Next", all, &place, &name, &child) != 0;) {
            if (const char* text = callPython<const char*>("PyUnicode_AsUTF8", name))
                children.emplace_back(text, child);
        }
        callPython<void>("Py_DecRef", all);
        callPython<void>("PyErr_Clear");
        return children;
    }

private:
    int m_state = callPython<int>("PyGILState_Ensure");
    Address m_member = callPython<Address>("PyUnicode_InternFromString", "_modules");
    Address m_type = 0;
    Address m_value = 0;
    Address m_traceback = 0;
};

} // namespace

Address ModuleNames::typeOf(Address object) const
{
    return ownWordAt(object, m_python.layout->typeOfObject());
}

std::string ModuleNames::classOf(Address object) const
{
    const Address text = ownWordAt(typeOf(object), m_python.layout->lengthOfObject() + 8); // It follows the length.
    const std::string_view name = reinterpret_cast<const char*>(text); // NOLINT(performance-no-int-to-ptr)
    return std::string(name.substr(name.rfind('.') + 1));
}

std::string ModuleNames::knownPathOf(Address module)
{
    const std::scoped_lock lock(m_mutex);
    const auto known = m_known.find(module);
    return known != m_known.end() && known->second.type == typeOf(module) ? known->second.path : "";
}

void ModuleNames::learnAllWithin(Address root, const std::string& path, bool renames)
{
    constexpr std::size_t mostKnown = 1U << 18;
    std::unordered_map<Address, Known> found;
    {
        const InPython python;
        for (std::vector<std::pair<std::string, Address>> left{{path, root}}; !left.empty();) {
            const auto [name, module] = left.back();
            left.pop_back();
            // One that is in several places has the first.
            if (!found.try_emplace(module, Known{typeOf(module), name}).second)
                continue;
            const auto children = python.childrenOf(module);
            for (const auto& [part, child] : std::views::reverse(children))
                left.emplace_back(std::string(name).append(".").append(part), child);
        }
    }
    const std::scoped_lock lock(m_mutex);
    if (m_known.size() > mostKnown)
        m_known.clear();
    for (auto& [module, fresh] : found) {
        if (Known& known = m_known[module]; renames || known.type != fresh.type)
            known = std::move(fresh);
    }
}

std::vector<std::string> ModuleNames::pathsOf(std::span<const Address> called, MayWait mayWait)
{
    std::vector<std::string> paths;
    for (const Address module : called) {
        std::string path = knownPathOf(module);
        // The model may have gained it since it was last looked at.
        if (path.empty() && mayWait == MayWait::Yes && !paths.empty()) {
            learnAllWithin(called.front(), paths.front(), true);
            path = knownPathOf(module);
        }
        // One that a model makes on the spot, as by slicing an nn.Sequential, holds modules that have their names.
        if (path.empty() && mayWait == MayWait::Yes) {
            path = classOf(module);
            learnAllWithin(module, path, paths.empty());
        }
        paths.push_back(std::move(path));
    }
    return paths;
}

} // namespace warpline
