#pragma once

// What each command was asked to do, and the functions that do it. Each returns the exit status or throws an Error.

#include "capture/launcher/Recording.h"
#include "core/export/TableWriter.h"

namespace warpline {

constexpr int failureStatus = 1;
constexpr int usageStatus = 2;

struct RecordRequest {
    RecordOptions options; ///< Its output may be empty or hold %-codes.
    std::optional<int> progressDescriptor;
};

struct ReportRequest {
    std::string table;
    std::vector<std::string> files;
    OutputOptions output;
};

struct DiffRequest {
    std::string before;
    std::string after;
    OutputOptions output;
};

struct ConvertRequest {
    std::vector<std::string> files;
    std::string output;
    Overwrite overwrite = Overwrite::No;
};

struct PlotRequest {
    std::string chart;
    std::vector<std::string> files;
    std::string output;
    Overwrite overwrite = Overwrite::No;
    int width = 1600;
};

struct ViewRequest {
    std::vector<std::string> files;
    std::vector<std::string> command;
};

struct DoctorRequest {
    Format format = Format::Table;
};

int run(const RecordRequest& request);
int run(const ReportRequest& request);
int run(const DiffRequest& request);
int run(const ConvertRequest& request);
int run(const PlotRequest& request);
int run(const ViewRequest& request);
int run(const DoctorRequest& request);

} // namespace warpline
