add_executable(warpline
    Arguments.cpp ConvertCommand.cpp DoctorCommand.cpp NvprofArguments.cpp NvprofCommand.cpp RecordCommand.cpp
    ReportCommand.cpp Terminal.cpp WindowCommands.cpp main.cpp)
target_link_libraries(warpline PRIVATE warpline_launcher CLI11::CLI11)
set_target_properties(warpline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPLINE_BIN_DIR})
