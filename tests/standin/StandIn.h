#pragma once

/// Makes up a launch call and its kernel.
extern "C" void standInLaunch(const char* name, unsigned blocks = 1, unsigned long nanoseconds = 30);
/// Launches in between become the nodes of the one graph, which is instantiated at the end.
extern "C" void standInCapture(bool begins);
extern "C" void standInReplay();
/// How many kernels have finished.
extern "C" unsigned standInFinished();
extern "C" bool standInIsTracing();
/// As cudaGetDevice.
extern "C" void standInQuery();
/// As cuIpcOpenMemHandle.
extern "C" void standInOpenPeer();
/// Makes up a copy between GPUs.
extern "C" void standInPeerCopy();
/// All further calls report an illegal address.
extern "C" void standInFault();
/// As cudaDeviceReset.
extern "C" void standInReset();
/// Pushes an NVTX range, or for null pops one. It is called back, but not recorded.
extern "C" void standInRange(const char* name);
/// Stands for cudaProfilerStart and cudaProfilerStop.
extern "C" void standInProfiler(bool starts);
/// As cuCtxSynchronize.
extern "C" void standInSynchronize();

/// For the stand-in's own parts: whether STAND_IN_FAULT says that, and how many calls there have been.
extern "C" bool standInHasFault(const char* fault);
extern "C" unsigned standInCalls();
/// As cuptiGetTimestamp.
extern "C" unsigned long standInNow();
