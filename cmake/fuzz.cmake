# The libFuzzer targets, tests/fuzz/NAME_fuzzer.cpp. scripts/fuzz builds and runs them.
option(TORTIE_FUZZ "Build the fuzz targets; needs Clang and TORTIE_SANITIZE" OFF)

file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.cpp)
if(TORTIE_FUZZ)
  # Instrumenting a folder takes a minute, so leave out those that no target needs.
  set(unfuzzed ${sources})
  list(FILTER unfuzzed INCLUDE REGEX "module_src/(modules|task)/")
  set_source_files_properties(${unfuzzed} PROPERTIES HEADER_FILE_ONLY ON)
  target_compile_options(tortie_core PUBLIC -fsanitize=fuzzer-no-link)
  foreach(source IN LISTS fuzzers)
    get_filename_component(fuzzer "${source}" NAME_WE)
    add_executable(${fuzzer} EXCLUDE_FROM_ALL "${source}")
    target_link_libraries(${fuzzer} PRIVATE tortie_core)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  endforeach()
elseif(fuzzers)
  # Never built. It puts them in compile_commands.json, so that clang-tidy notices when they stop compiling.
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
  target_link_libraries(fuzzers PRIVATE tortie_core)
endif()
