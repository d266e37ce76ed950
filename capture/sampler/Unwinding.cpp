#include "capture/sampler/Unwinding.h"

namespace warpline {
namespace {

using Base = UnwindRule::Base;

constexpr std::size_t deepestUnwound = 256;
constexpr Address wordSize = sizeof(Address);

class Unwinder {
public:
    Unwinder(AddressSpace& space, Memory& memory) : m_space(space), m_memory(memory) {}

    /// Returns whether it reached the outermost frame, or the limit.
    bool follow(Registers registers, bool isAfterCall, std::vector<NativeFrame>& frames)
    {
        while (frames.size() < deepestUnwound) {
            const Address instruction = registers.instruction - (isAfterCall ? 1 : 0);
            const AddressSpace::Code* code = m_space.codeAt(instruction);
            if (!code)
                return false;
            frames.push_back({code, instruction, registers.stack});
            const UnwindRule rule = ruleAt(frames.back());
            if (rule.isOutermost)
                return true;
            if (rule.callersStack.base == Base::Frame && registers.frame == 0)
                return searchOn(rule, registers, frames);
            const Registers caller = callerOf(rule, registers);
            if (caller.instruction == 0 || (caller.stack < registers.stack && !rule.returnsFromSignal))
                return caller.instruction == 0 && caller.stack > registers.stack && code->binary;
            registers = caller;
            isAfterCall = !rule.returnsFromSignal;
        }
        return true;
    }

private:
    /// Code that was compiled at run time mostly keeps frame pointers, and a binary's stubs have no frame.
    static UnwindRule ruleAt(const NativeFrame& frame)
    {
        if (!frame.code->binary)
            return {{Base::Frame, 16}, {Base::CallersStack, -8}, {Base::CallersStack, -16}};
        const UnwindRule& rule = frame.code->binary->ruleAt(frame.instruction - frame.code->bias);
        return rule.callersStack.base != Base::None || rule.isOutermost
                   ? rule
                   : UnwindRule{{Base::Stack, 8}, {Base::CallersStack, -8}};
    }

    Registers callerOf(const UnwindRule& rule, const Registers& own)
    {
        constexpr Address addressBits = (Address{1} << 48) - 1; // Arm signs return addresses in the others.
        Registers caller{own.link, 0, own.frame};
        const auto valueOf = [&](const UnwindRule::Place& place) {
            const Address base =
                place.base == Base::Stack ? own.stack : (place.base == Base::Frame ? own.frame : caller.stack);
            const Address address = base + static_cast<Address>(place.offset);
            return place.isIndirect ? m_memory.at(address) : address;
        };
        caller.stack = valueOf(rule.callersStack);
        if (rule.returnAddress.base != Base::None)
            caller.instruction = m_memory.at(valueOf(rule.returnAddress));
        if (rule.framePointer.base != Base::None)
            caller.frame = m_memory.at(valueOf(rule.framePointer));
        caller.instruction &= addressBits;
        return caller;
    }

    /// The right frame pointer is one that leads to a return address, from which the rest can be unwound. A function's
    /// variables can hold old return addresses, so the search begins above them.
    bool searchOn(const UnwindRule& rule, Registers registers, std::vector<NativeFrame>& frames)
    {
        constexpr Address reach = 16 * PagedMemory::pageSize;
        constexpr int mostTries = 8;
        const std::size_t known = frames.size();
        const Address first = registers.stack + sizeOfVariables(frames.back());
        for (registers.frame = first; registers.frame < first + reach && m_tries < mostTries;
             registers.frame += wordSize) {
            const Registers caller = callerOf(rule, registers);
            if (!followsCall(caller.instruction))
                continue;
            ++m_tries;
            if (follow(caller, true, frames))
                return true;
            frames.resize(known);
        }
        return false;
    }

    /// What the function's first instructions take from the stack pointer.
    Address sizeOfVariables(const NativeFrame& frame)
    {
        const Address start =
            frame.code->binary ? frame.code->binary->startOfFunction(frame.instruction - frame.code->bias) : 0;
        const auto bytes = m_memory.at<std::array<char, 48>>(start + frame.code->bias);
        const std::string_view prologue(
            bytes.data(), std::min<Address>(bytes.size() - 4, frame.instruction - start - frame.code->bias));
        const std::size_t small = prologue.find("\x48\x83\xEC");
        const std::size_t large = prologue.find("\x48\x81\xEC");
        std::uint32_t size = 0;
        if (start != 0 && small != large)
            std::memcpy(&size, bytes.data() + std::min(small, large) + 3, small < large ? 1 : 4);
        return size - (size % wordSize);
    }

    bool followsCall(Address address)
    {
        if (address < PagedMemory::pageSize || !m_space.codeAt(address))
            return false;
#if defined(__x86_64__)
        // E8 and four bytes, or FF with a 2 in the middle bits of the next byte and up to five more.
        const auto before = m_memory.at<std::array<std::uint8_t, 7>>(address - 7);
        return before[2] == 0xE8 || std::ranges::any_of(std::array<std::size_t, 5>{0, 1, 3, 4, 5}, [&](std::size_t at) {
                   return before[at] == 0xFF && (before[at + 1] & 0x38) == 0x10;
               });
#else
        return true;
#endif
    }

    AddressSpace& m_space;
    Memory& m_memory;
    int m_tries = 0;
};

} // namespace

NativeStack unwind(AddressSpace& space, Memory& memory, Registers registers)
{
    NativeStack stack;
    stack.isWhole = Unwinder(space, memory).follow(registers, false, stack.frames);
    return stack;
}

} // namespace warpline
