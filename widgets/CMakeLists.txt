add_library(warpline_widgets STATIC
    LatestJob.cpp
    OpenedTrace.cpp
    ViewState.cpp
    panels/Banner.cpp
    panels/Console.cpp
    panels/Inspector.cpp
    panels/ProfileDialog.cpp
    panels/ProfileSettings.cpp
    panels/StatusPage.cpp
    panels/TerminalText.cpp
    panels/WelcomePage.cpp
    timeline/Bars.cpp
    timeline/DrawList.cpp
    timeline/Palette.cpp
    timeline/RowLayout.cpp
    timeline/Scene.cpp
    timeline/TimeAxis.cpp
    timeline/TimelineImage.cpp
    timeline/TimelineView.cpp)
target_link_libraries(warpline_widgets PUBLIC warpline_core Qt6::Widgets)
target_compile_definitions(warpline_widgets PUBLIC QT_NO_KEYWORDS)
set_target_properties(warpline_widgets PROPERTIES AUTOMOC ON)
