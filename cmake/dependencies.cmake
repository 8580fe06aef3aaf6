# Defines tortie_dependencies: every third-party library that the executable links.
find_package(Threads REQUIRED)
find_package(OpenSSL 1.1.1 REQUIRED)
find_package(CURL 7.68 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)
find_library(CARES_LIBRARY cares REQUIRED)

add_library(tortie_dependencies INTERFACE)
target_link_libraries(tortie_dependencies INTERFACE
  CURL::libcurl OpenSSL::SSL OpenSSL::Crypto "${YAML_LIBRARY}" "${CARES_LIBRARY}"
  fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
