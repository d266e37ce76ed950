add_library(warpline_widgets STATIC
    Appearance.cpp
    LatestJob.cpp
    Navigation.cpp
    OpenedTrace.cpp
    OwnEnvironment.cpp
    Picture.cpp
    Selection.cpp
    ViewState.cpp
    charts/Axes.cpp
    charts/BandwidthChart.cpp
    charts/Chart.cpp
    charts/HistogramChart.cpp
    charts/IdleCharts.cpp
    charts/KernelCharts.cpp
    charts/Marker.cpp
    charts/MemoryDiagram.cpp
    charts/SweepChart.cpp
    panels/AnalysisPanel.cpp
    panels/AnalyzeDialog.cpp
    panels/Banner.cpp
    panels/Console.cpp
    panels/ExportDialog.cpp
    panels/FindingsPage.cpp
    panels/Inspector.cpp
    panels/NameField.cpp
    panels/PanelTabs.cpp
    panels/ProfileDialog.cpp
    panels/ProfileSettings.cpp
    panels/SearchBar.cpp
    panels/StatusPage.cpp
    panels/SweepPane.cpp
    panels/TerminalText.cpp
    panels/WelcomePage.cpp
    remote/Damage.cpp
    remote/Recipe.cpp
    remote/Remote.cpp
    remote/RemoteViewport.cpp
    remote/ServerCanvas.cpp
    remote/ServerFills.cpp
    remote/ServerGlyphs.cpp
    remote/Uploads.cpp
    tables/BandwidthPage.cpp
    tables/ComparePage.cpp
    tables/EventsPage.cpp
    tables/GapsPage.cpp
    tables/LaunchesPage.cpp
    tables/Listing.cpp
    tables/SweepPage.cpp
    tables/TablePage.cpp
    tables/TableView.cpp
    timeline/Bars.cpp
    timeline/BothHalves.cpp
    timeline/DrawList.cpp
    timeline/Gestures.cpp
    timeline/Overlay.cpp
    timeline/OverviewStrip.cpp
    timeline/Palette.cpp
    timeline/RowHeaders.cpp
    timeline/RowLayout.cpp
    timeline/Ruler.cpp
    timeline/Scene.cpp
    timeline/SelectionMarks.cpp
    timeline/TimeAxis.cpp
    timeline/TimelinePane.cpp
    timeline/TimelinePicture.cpp
    timeline/TimelineView.cpp)
target_link_libraries(warpline_widgets PUBLIC warpline_core Qt6::Widgets
    PRIVATE Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6 PkgConfig::xcb ${CMAKE_DL_LIBS})
# Qt's plug-in is to call those of remote/Uploads.cpp.
target_link_options(warpline_widgets INTERFACE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/remote/exports.list)
set_target_properties(warpline_widgets PROPERTIES AUTOMOC ON)
# Filling pixels gains much from being vectorised.
set_source_files_properties(timeline/DrawList.cpp remote/Damage.cpp remote/Recipe.cpp remote/ServerFills.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
