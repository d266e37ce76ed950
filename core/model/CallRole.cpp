#include "core/model/CallRole.h"

#include <algorithm>

namespace warpline {

CallRole roleOfCall(std::string_view name)
{
    using Parts = std::initializer_list<std::string_view>;
    if (!name.starts_with("cu"))
        return CallRole::Other;
    name.remove_prefix(name.starts_with("cuda") ? 4 : 2);
    const auto begins = [&](Parts parts) {
        return std::ranges::any_of(parts, [&](std::string_view part) { return name.starts_with(part); });
    };
    const auto mentions = [&](Parts parts) {
        return std::ranges::any_of(parts,
                                   [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
    };
    if (begins({"LaunchHostFunc", "StreamAddCallback"}))
        return CallRole::HostFunction;
    if (begins({"GraphLaunch"}))
        return CallRole::GraphLaunch;
    if (begins({"Launch", "Memset"}))
        return CallRole::Launch;
    if (begins({"Memcpy"}))
        return mentions({"Async"}) ? CallRole::AsyncCopy : CallRole::BlockingCopy;
    if (mentions({"Synchronize"}))
        return begins({"Stream"}) ? CallRole::StreamSynchronize : CallRole::Synchronize;
    if (begins({"Malloc", "HostAlloc", "HostRegister", "MemAlloc", "MemHostAlloc", "MemHostRegister", "MemCreate",
                "MemMap", "MemSetAccess", "ArrayCreate", "Array3DCreate"}))
        return CallRole::Allocate;
    if (begins({"Free", "HostUnregister", "MemFree", "MemHostUnregister", "MemRelease", "MemUnmap", "ArrayDestroy"}))
        return CallRole::Free;
    if (begins({"ModuleLoad", "LibraryLoad", "LibraryGetModule", "Link", "FuncLoad"}))
        return CallRole::LoadModule;
    return mentions({"Get", "Query", "IsCapturing", "PeekAt", "SetDevice", "Current", "CaptureMode"}) ? CallRole::Query
                                                                                                      : CallRole::Other;
}

} // namespace warpline
