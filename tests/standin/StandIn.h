#pragma once

/// Makes up a launch call and its kernel.
extern "C" void standInLaunch(const char* name, unsigned blocks = 1);
/// Stands for cudaProfilerStart and cudaProfilerStop.
extern "C" void standInProfiler(bool starts);
/// As cuCtxSynchronize.
extern "C" void standInSynchronize();

/// For the stand-in's own parts: whether STAND_IN_FAULT says that, and how many calls there have been.
extern "C" bool standInHasFault(const char* fault);
extern "C" unsigned standInCalls();
