#include "widgets/timeline/Palette.h"

#include <array>
#include <cmath>

namespace warpline::palette {
namespace {

// Kernels are cool and copies warm, as in the NVIDIA Visual Profiler; that also survives red-green colour blindness.
constexpr std::array<QRgb, 7> kernelColors{0xFF2B7BBA, 0xFF2A9D8F, 0xFF7B61B8, 0xFF56B4E9,
                                           0xFF3D5A98, 0xFF6FBF9B, 0xFFB07CC6};
constexpr std::array<QRgb, 5> rangeColors{0xFFBFDCC0, 0xFFC3D7EE, 0xFFE3D3EC, 0xFFEADFB8, 0xFFBFE2E0};
constexpr QRgb upload = 0xFFE8B339;
constexpr QRgb download = 0xFFD9822B;
constexpr QRgb otherCopy = 0xFFB8935A;
constexpr QRgb otherMemory = 0xFF8C7A6B;
constexpr QRgb launchCall = 0xFF7FA6C9;
constexpr QRgb copyCall = 0xFFE2C58A;
constexpr QRgb waitingCall = 0xFFC9A9C9;
constexpr QRgb otherCall = 0xFFAEB4BD;
constexpr QRgb failure = 0xFFC62828;
constexpr QRgb overhead = 0xFF8A8F5C;

/// FNV-1a, which unlike std::hash is the same everywhere.
std::uint32_t hashOf(std::string_view name)
{
    std::uint32_t hash = 2166136261U;
    for (const char byte : name)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    return hash;
}

QRgb colorOfCall(const Signature& call, std::string_view name)
{
    const auto mentions = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (hasFailed(call))
        return failure;
    if (mentions("Launch"))
        return launchCall;
    if (mentions("Memcpy") || mentions("Memset"))
        return copyCall;
    return mentions("Synchronize") ? waitingCall : otherCall;
}

QRgb colorOfCopy(CopyDirection direction)
{
    switch (direction) {
    case CopyDirection::HostToDevice:
    case CopyDirection::HostToArray: return upload;
    case CopyDirection::DeviceToHost:
    case CopyDirection::ArrayToHost: return download;
    default: return otherCopy;
    }
}

} // namespace

QRgb colorOf(const Signature& signature, std::string_view name)
{
    constexpr QRgb opaque = 0xFF000000;
    switch (signature.kind) {
    case EventKind::Kernel:
    case EventKind::GraphLaunch: return kernelColors[hashOf(name) % kernelColors.size()];
    case EventKind::Operator:
    case EventKind::Range:
        return signature.has(Flag::HasColor) ? signature.color | opaque
                                             : rangeColors[hashOf(name) % rangeColors.size()];
    case EventKind::Mark: return signature.has(Flag::HasColor) ? signature.color | opaque : faintText;
    case EventKind::RuntimeCall:
    case EventKind::DriverCall: return colorOfCall(signature, name);
    case EventKind::Copy: return colorOfCopy(static_cast<CopyDirection>(signature.subtype));
    case EventKind::Migration: return otherCopy;
    case EventKind::Overhead:
    case EventKind::PageFault: return overhead;
    default: return otherMemory;
    }
}

QRgb blend(QRgb color, QRgb base, double share)
{
    const auto mix = [&](int over, int under) {
        return static_cast<int>(std::lround(under + ((over - under) * share)));
    };
    return qRgb(mix(qRed(color), qRed(base)), mix(qGreen(color), qGreen(base)), mix(qBlue(color), qBlue(base)));
}

QRgb textOn(QRgb fill)
{
    constexpr int lightEnough = 140;
    return qGray(fill) >= lightEnough ? text : background;
}

} // namespace warpline::palette
