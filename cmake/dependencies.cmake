# Defines tortie_dependencies: every third-party library that the executable links.
set(TORTIE_STATIC_PREFIX "" CACHE PATH "Link statically, with the folder that scripts/static-libraries prints")

find_package(Threads REQUIRED)
add_library(tortie_dependencies INTERFACE)

if(TORTIE_STATIC_PREFIX)
  include(cmake/static.cmake)
else()
  find_package(OpenSSL 1.1.1 REQUIRED)
  find_package(CURL 7.68 REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json 3.10 REQUIRED)
  find_library(YAML_LIBRARY yaml REQUIRED)
  find_library(CARES_LIBRARY cares REQUIRED)
  find_library(RE2_LIBRARY re2 REQUIRED)
  find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
  target_include_directories(tortie_dependencies SYSTEM INTERFACE "${PROTOZERO_INCLUDE_DIR}")
  target_link_libraries(tortie_dependencies INTERFACE
    CURL::libcurl OpenSSL::SSL OpenSSL::Crypto "${YAML_LIBRARY}" "${CARES_LIBRARY}" "${RE2_LIBRARY}"
    fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
endif()
