// Tells the collector of PyTorch's operators and tensor memory. build-hooks compiles it on the user's machine, against
// the user's PyTorch, whose classes change with every release. It therefore keeps to C++17 and does as little as it
// can.

#include "Hooks.h"

#include <ATen/core/TensorBody.h>
#include <ATen/core/ivalue.h>
#include <ATen/ops/empty.h>
#include <ATen/record_function.h>

#ifdef WARPLINE_TENSOR_MEMORY
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <string>
#include <string_view>

namespace warpline::hooks {
namespace {

const Listener* listener = nullptr;

/// Beyond this, PyTorch's profiler leaves out a list's elements too.
constexpr std::size_t longestList = 30;

/// A JSON list, which is given up if it grows too long.
class ListText {
public:
    void add(std::string_view text)
    {
        if (m_size + text.size() <= m_letters.size())
            text.copy(m_letters.data() + m_size, text.size());
        m_size += text.size();
    }

    void addNumber(std::int64_t number)
    {
        std::array<char, 24> digits; // NOLINT(cppcoreguidelines-pro-type-member-init)
        const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
        add({digits.data(), static_cast<std::size_t>(end - digits.data())});
    }

    void addQuoted(std::string_view text)
    {
        add("\"");
        add(text);
        add("\"");
    }

    void addList(const char* separator, std::size_t count, const c10::function_ref<void(std::size_t)>& addOne)
    {
        add("[");
        for (std::size_t index = 0; index < count; ++index) {
            add(index == 0 ? "" : separator);
            addOne(index);
        }
        add("]");
    }

    Text text() const { return {m_letters.data(), m_size <= m_letters.size() ? m_size : 0}; }

private:
    std::array<char, 2048> m_letters; // NOLINT(cppcoreguidelines-pro-type-member-init): clearing it would cost most.
    std::size_t m_size = 0;
};

/// A subclass that is written in Python would run its own code for sizes() and is_cuda(), and that may throw.
bool isOfPython(const at::Tensor& tensor)
{
    return tensor.unsafeGetTensorImpl()->is_python_dispatch();
}

c10::IntArrayRef storedSizesOf(const at::Tensor& tensor)
{
    return isOfPython(tensor) ? tensor.unsafeGetTensorImpl()->sizes_default() : tensor.sizes();
}

c10::IntArrayRef shapeOf(const at::Tensor& tensor)
{
    const bool hasSizes =
        tensor.defined() && !tensor.is_nested() && !tensor.unsafeGetTensorImpl()->has_symbolic_sizes_strides();
    return hasSizes ? storedSizesOf(tensor) : c10::IntArrayRef();
}

c10::ArrayRef<c10::IValue> tensorsIn(const c10::IValue& input)
{
    return input.isTensorList() && input.toListRef().size() <= longestList ? input.toListRef()
                                                                           : c10::ArrayRef<c10::IValue>();
}

void addShape(ListText& shapes, const at::Tensor& tensor)
{
    const c10::IntArrayRef sizes = shapeOf(tensor);
    shapes.addList(",", sizes.size(), [&](std::size_t index) { shapes.addNumber(sizes[index]); });
}

void addShapes(ListText& shapes, const c10::IValue& input)
{
    if (input.isTensor()) {
        addShape(shapes, input.toTensor());
        return;
    }
    const c10::ArrayRef<c10::IValue> list = tensorsIn(input);
    shapes.addList(",", list.size(), [&](std::size_t index) { addShape(shapes, list[index].toTensor()); });
}

bool isScalarList(const c10::IValue& input)
{
    return input.isList() && input.toListRef().size() <= longestList &&
           (input.toListRef().empty() || input.toListRef().front().isScalar());
}

std::string_view typeOf(const c10::IValue& input)
{
    if (input.isTensor()) {
        if (!input.toTensor().defined() || input.toTensor().is_nested())
            return "";
        const auto name = input.toTensor().dtype().name();
        return {name.data(), name.size()};
    }
    if (input.isScalar())
        return "Scalar";
    if (input.isTensorList())
        return "TensorList";
    return isScalarList(input) ? "ScalarList" : "";
}

std::uint64_t hashOf(c10::ArrayRef<const c10::IValue> inputs)
{
    std::uint64_t hash = inputs.size();
    const auto mixShape = [&](const at::Tensor& tensor) {
        const c10::IntArrayRef sizes = shapeOf(tensor);
        hash = mixedHash(hash, sizes.size() + 1);
        for (const std::int64_t size : sizes)
            hash = mixedHash(hash, static_cast<std::uint64_t>(size));
    };
    for (const c10::IValue& input : inputs) {
        hash = mixedHash(hash, reinterpret_cast<std::uintptr_t>(typeOf(input).data())); // They are all static.
        if (input.isTensor())
            mixShape(input.toTensor());
        for (const c10::IValue& each : tensorsIn(input))
            mixShape(each.toTensor());
    }
    return hash;
}

void addValue(ListText& values, const c10::IValue& input)
{
    if (input.isBool())
        values.add(input.toBool() ? "True" : "False");
    else if (input.isInt())
        values.addNumber(input.toInt());
    else if (!input.isTensorList() && isScalarList(input))
        values.addList(", ", input.toListRef().size(),
                       [&](std::size_t index) { addValue(values, input.toListRef()[index]); });
}

#ifdef WARPLINE_TENSOR_MEMORY
/// Its entries have moved between namespaces.
template <typename Entry>
void tellOfAllocator(const Entry& entry)
{
    const auto tell = [&](Memory action, std::uint64_t address) {
        listener->memory(action, static_cast<std::uint32_t>(entry.device_), address, entry.size_);
    };
    switch (entry.action_) {
    case Entry::ALLOC: tell(Memory::Allocate, static_cast<std::uint64_t>(entry.addr_)); break;
    case Entry::FREE_REQUESTED: tell(Memory::Free, static_cast<std::uint64_t>(entry.addr_)); break;
    case Entry::SEGMENT_ALLOC:
    case Entry::SEGMENT_MAP: tell(Memory::Reserve, 0); break;
    case Entry::SEGMENT_FREE:
    case Entry::SEGMENT_UNMAP: tell(Memory::Release, 0); break;
    case Entry::OOM: tell(Memory::OutOfMemory, 0); break;
    default: break;
    }
}

bool isOnGpu(const c10::IValue& input)
{
    return input.isTensor() ? input.toTensor().defined() && !isOfPython(input.toTensor()) && input.toTensor().is_cuda()
                            : input.isDevice() && input.toDevice().is_cuda();
}

/// Only once an operator is for a GPU is the allocator known to be set up.
void watchAllocator(c10::ArrayRef<const c10::IValue> inputs)
try {
    namespace caching = c10::cuda::CUDACachingAllocator;
    static std::atomic<bool> isWatched = false;
    if (isWatched.load(std::memory_order_relaxed) || std::none_of(inputs.begin(), inputs.end(), isOnGpu) ||
        !caching::get()->initialized() || isWatched.exchange(true))
        return;
    caching::attachAllocatorTraceTracker([](const auto& entry) { tellOfAllocator(entry); });
    for (c10::DeviceIndex device = 0; device < c10::cuda::device_count(); ++device) {
        const auto stats = caching::getDeviceStats(device);
        if (const auto reserved = static_cast<std::uint64_t>(stats.reserved_bytes[0].current)) {
            listener->memory(Memory::Reserve, static_cast<std::uint32_t>(device), 0, reserved);
            listener->memory(Memory::Allocate, static_cast<std::uint32_t>(device), 0,
                             static_cast<std::uint64_t>(stats.requested_bytes[0].current));
        }
    }
} catch (const std::exception&) {
    listener->warn("Tensor memory was not recorded: only PyTorch's native allocator tells of it.");
}
#else
void watchAllocator(c10::ArrayRef<const c10::IValue> /*inputs*/) {}
#endif

struct Range : at::ObserverContext {
    explicit Range(const char* name) : own(listener->beginRange(name)) {}

    void* own;
};

std::uint64_t sequenceOf(const at::RecordFunction& function, bool isBackward)
{
    constexpr int bitsOfNumber = 40;
    const std::uint64_t thread = isBackward ? function.forwardThreadId() : function.threadId();
    // The nodes that add gradients to parameters have the highest number there is.
    return function.seqNr() < 0 || function.seqNr() >> bitsOfNumber != 0
               ? 0
               : (thread << bitsOfNumber) + static_cast<std::uint64_t>(function.seqNr()) + 1;
}

void enterDescribed(Operator call, c10::ArrayRef<const c10::IValue> inputs, bool needsValues)
{
    ListText shapes;
    ListText types;
    ListText values;
    if (!inputs.empty()) {
        shapes.addList(",", inputs.size(), [&](std::size_t index) { addShapes(shapes, inputs[index]); });
        types.addList(",", inputs.size(), [&](std::size_t index) { types.addQuoted(typeOf(inputs[index])); });
    }
    if (needsValues) {
        values.addList(",", inputs.size(), [&](std::size_t index) {
            values.add("\"");
            addValue(values, inputs[index]);
            values.add("\"");
        });
    }
    call.isDescribed = true;
    call.shapes = shapes.text();
    call.types = types.text();
    call.values = values.text();
    listener->enter(&call);
}

std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& function)
{
    if (!listener->isListening())
        return nullptr;
    if (function.scope() == at::RecordScope::USER_SCOPE)
        return std::make_unique<Range>(function.name());
    const c10::ArrayRef<const c10::IValue> inputs = function.inputs();
    watchAllocator(inputs);
    const bool isBackward = function.scope() == at::RecordScope::BACKWARD_FUNCTION;
    const Operator call{&function, function.name(), isBackward ? Scope::BackwardNode : Scope::Operator,
                        sequenceOf(function, isBackward), hashOf(inputs)};
    if (const bool needsValues = listener->needsValues(call.name); needsValues || !listener->enter(&call))
        enterDescribed(call, inputs, needsValues);
    return nullptr;
}

void leave(const at::RecordFunction& function, at::ObserverContext* context)
{
    if (context)
        listener->endRange(static_cast<Range*>(context)->own);
    else
        listener->leave(&function);
}

} // namespace

extern "C" __attribute__((visibility("default"))) void warplineStartHooks(const Listener* given)
{
    listener = given;
    at::addGlobalCallback(
        at::RecordFunctionCallback(enter, leave)
            .needsInputs(true)
            .scopes({at::RecordScope::FUNCTION, at::RecordScope::BACKWARD_FUNCTION, at::RecordScope::USER_SCOPE}));
}

} // namespace warpline::hooks

/// A wrong idea of PyTorch's classes would crash the program. So the same code first runs as a program of its own,
/// which ends with 0 only if it reads back the operator that it called.
int main()
{
    using namespace warpline::hooks;
    static std::string seen;
    static const Listener checking{[] { return true; }, [](const char* /*name*/) { return true; },
                                   [](const Operator* call) {
                                       for (const Text& text : {call->shapes, call->types, call->values})
                                           seen.append(text.first, text.size);
                                       seen += call->name + std::to_string(call->sequence & 0xFFFF);
                                       return true;
                                   },
                                   [](const void* /*identity*/) { seen += ";"; }};
    const at::Tensor tensor = at::empty({3, 5}, at::kFloat);
    warplineStartHooks(&checking);
    tensor.add_(tensor, 7);
    std::puts(seen.c_str());
    return seen == R"([[3,5],[3,5],[]]["float","float","Scalar"]["","","7"]aten::add_1;)" ? 0 : 1;
}
