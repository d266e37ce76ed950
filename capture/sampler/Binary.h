#pragma once

#include "capture/stacks/Memory.h"
#include "core/model/CallStack.h"

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

struct Elf;
struct Dwarf_CFI_s;

namespace warpline {

/// How to get from a frame to its caller's, at one instruction. The call-frame information of DWARF tells.
struct UnwindRule {
    enum class Base : std::uint8_t { None, Stack, Frame, CallersStack };
    struct Place {
        Base base = Base::None;
        std::int64_t offset = 0;
        bool isIndirect = false;
    };

    Place callersStack;  ///< Its value. None if nothing is known of the instruction.
    Place returnAddress; ///< These two are where a register was saved. None if it was not.
    Place framePointer;
    bool isOutermost = false;
    bool returnsFromSignal = false;
};

/// A program or library. Addresses are as it was linked.
class Binary {
public:
    /// `source` is where it can be opened, and `path` what the process calls it. If it cannot be read, all is unknown.
    Binary(const std::string& source, std::string path);
    /// The code that the kernel maps into every process.
    Binary();
    Binary(const Binary&) = delete;
    Binary& operator=(const Binary&) = delete;
    ~Binary();

    const std::string& path() const { return m_path; }
    /// Of the executable segment that is mapped from this offset in the file.
    std::optional<Address> addressOfOffset(std::uint64_t offset) const;

    struct Symbol {
        Address start = 0;
        Address end = 0;
    };
    /// Zero if it exports none of that name.
    Symbol exported(std::string_view name) const;

    const UnwindRule& ruleAt(Address address);
    /// 0 if it is not known.
    Address startOfFunction(Address address) const;

    /// The frame for an address, still without names. It stays where it is.
    const StackFrame* frameAt(Address address);

private:
    void readHeaders();

    std::string m_source;
    std::string m_path;
    std::string m_buildId;
    std::string m_image;
    Elf* m_elf = nullptr;
    Dwarf_CFI_s* m_callFrames = nullptr;
    Address m_functionsBase = 0;
    std::span<const std::array<std::int32_t, 2>> m_functions; ///< From that base: each one's start, and its entry.
    std::unordered_map<Address, UnwindRule> m_rules;
    std::unordered_map<Address, StackFrame> m_frames;
};

} // namespace warpline
