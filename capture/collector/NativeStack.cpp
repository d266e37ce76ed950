#include "capture/collector/NativeStack.h"

#include "capture/collector/Imports.h"
#include "core/model/CallStack.h"

#include <link.h>
#include <unwind.h>

#include <filesystem>

namespace warpline {
namespace {

/// About ten of them are CUDA's and ours.
constexpr std::size_t mostNativeFrames = 40;

_Unwind_Reason_Code noteFrame(_Unwind_Context* context, void* list)
{
    auto& addresses = *static_cast<std::vector<std::uintptr_t>*>(list);
    const std::uintptr_t address = _Unwind_GetIP(context);
    if (address != 0)
        addresses.push_back(address);
    return address != 0 && addresses.size() < mostNativeFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/// Makes the frame's address relative if it lies in this object.
int claimFrame(dl_phdr_info* object, std::size_t /*size*/, void* wanted) noexcept
{
    auto& frame = *static_cast<StackFrame*>(wanted);
    if (!holds(*object, frame.address))
        return 0;
    frame.library = *object->dlpi_name == '\0' ? "/proc/self/exe" : object->dlpi_name;
    frame.address -= object->dlpi_addr;
    return 1;
}

} // namespace

// Not backtrace(), which loads a library at its first call.
std::vector<std::uintptr_t> takeNativeStack()
{
    std::vector<std::uintptr_t> addresses;
    addresses.reserve(mostNativeFrames);
    _Unwind_Backtrace(noteFrame, &addresses);
    return addresses;
}

// Not dladdr(), which waits for as long as another thread is in a library's constructor.
std::string describeNativeStack(const std::vector<std::uintptr_t>& addresses)
{
    std::string stack;
    for (const std::uintptr_t address : addresses) {
        StackFrame frame{.address = address - 1};
        if (::dl_iterate_phdr(claimFrame, &frame) == 0)
            continue;
        std::error_code error;
        if (const std::filesystem::path whole = std::filesystem::canonical(frame.library, error); !error)
            frame.library = whole;
        appendFrame(stack, frame);
    }
    return stack;
}

} // namespace warpline
