#pragma once

// Where CPython 3.8 to 3.15 keep what a stack is made of. Nothing here allocates, or calls into the interpreter.

#include "capture/stacks/Memory.h"

#include <string_view>

namespace warpline {

/// Offsets in bytes, from the headers of each version's 64-bit release build.
struct PythonLayout {
    static constexpr int absent = -1;

    int minor = 0;
    bool isFreeThreaded = false;

    struct {
        int interpreters;
        int threads;    ///< Of an interpreter.
        int collecting; ///< Of an interpreter; in 3.8, of the runtime.
        int gil;        ///< Of an interpreter; before 3.12, of the runtime.
    } runtime;
    struct {
        int pthread;
        int frame;
        int frameOfCFrame; ///< Where the thread points to a structure between it and its frame.
    } thread;
    struct {
        int previous;
        int code;
        int position; ///< A pointer into the code's instructions, or before 3.11 a number.
        int owner;
        int copy = absent; ///< Where each thread runs a copy of the instructions: the number of this frame's.
    } frame;
    struct {
        int file; ///< Its name follows.
        int firstLine;
        int lineTable;
        int instructions;
        int copies = absent;
    } code;

    /// Without the GIL, every object's header is 16 bytes longer.
    int typeOfObject() const { return isFreeThreaded ? 24 : 8; }
    int lengthOfObject() const { return typeOfObject() + 8; }
    /// Of a frame.
    int firstLocal() const { return minor < 11 ? (minor < 10 ? 360 : 352) : (minor < 14 ? 72 : 80); }
};

/// An interpreter in some process.
struct Python {
    const PythonLayout* layout = nullptr;
    Address runtime = 0;
    Address codeType = 0;
    Address stringType = 0;

    explicit operator bool() const { return layout != nullptr; }

    /// `symbol` gives the address of an exported name, or 0. It has no layout for a debug build or an unknown version.
    static Python find(int minor, const auto& symbol)
    {
        const Python found{layoutOf(minor, symbol("_Py_DecRefShared") != 0), symbol("_PyRuntime"),
                           symbol("PyCode_Type"), symbol("PyUnicode_Type")};
        return found.runtime != 0 && symbol("_Py_NegativeRefcount") == 0 ? found : Python();
    }
    /// 12 for "3.12.1" and "libpython3.12.so"; 0 if there is no such number.
    static int minorVersionIn(std::string_view text);

    Address interpreter(Memory& memory) const { return memory.at(runtime, layout->runtime.interpreters); }

    /// The first thread state of the newest interpreter whose pthread_t passes; 0 if there is none.
    Address threadWhere(Memory& memory, const auto& passes) const
    {
        constexpr int nextOfThread = 8;
        constexpr int mostThreads = 256;
        Address state = memory.at(interpreter(memory), layout->runtime.threads);
        for (int count = 0; state != 0 && count < mostThreads; ++count, state = memory.at(state, nextOfThread)) {
            if (passes(memory.at(state, layout->thread.pthread)))
                return state;
        }
        return 0;
    }

    struct Frame {
        Address address = 0;
        Address code = 0; ///< 0 for one that lies on the native stack, and only marks where C called Python.
        Address position = 0;
        std::int32_t copy = 0;
        bool isEntry = false; ///< Before 3.12: C called it.
    };

    /// From 3.14 on, these bits of a frame's references are tags.
    static constexpr Address tagBits = 3;

    // These are templates so that the collector, which knows its kind of Memory, reads without a call.

    Address innermostFrame(auto& memory, Address threadState) const
    {
        const Address frame = threadState == 0 ? 0 : memory.at(threadState, layout->thread.frame);
        return frame != 0 && layout->thread.frameOfCFrame != PythonLayout::absent
                   ? memory.at(frame, layout->thread.frameOfCFrame)
                   : frame;
    }

    /// The innermost first.
    void forEachFrame(auto& memory, Address threadState, int most, const auto& visit) const
    {
        for (Address frame = innermostFrame(memory, threadState); frame != 0 && most > 0;
             --most, frame = memory.at(frame, layout->frame.previous))
            visit(frameAt(memory, frame));
    }

private:
    static const PythonLayout* layoutOf(int minor, bool isFreeThreaded);

    Frame frameAt(auto& memory, Address address) const
    {
        constexpr char firstOwnerInC = 3;
        const auto& fields = layout->frame;
        if (fields.owner != PythonLayout::absent && memory.template at<char>(address, fields.owner) >= firstOwnerInC)
            return {address};
        return {address, memory.at(address, fields.code) & ~tagBits, memory.at(address, fields.position),
                fields.copy == PythonLayout::absent ? 0 : memory.template at<std::int32_t>(address, fields.copy),
                layout->minor < 11 ||
                    (layout->minor == 11 && memory.template at<char>(address, fields.owner - 1) != 0)};
    }
};

} // namespace warpline
