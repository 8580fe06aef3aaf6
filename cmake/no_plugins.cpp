// These glibc functions load shared libraries from the node, and a static executable crashes in those of another
// glibc. OpenSSL and c-ares refer to them for features that we don't use, so the linker sends their calls here.
#include <netdb.h>

#include <cerrno>
#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" {

void* __wrap_dlopen(const char* /*file*/, int /*mode*/) { return nullptr; }

int __wrap_getaddrinfo(const char* /*name*/, const char* /*service*/, const addrinfo* /*hints*/,
                       addrinfo** /*result*/) {
  return EAI_FAIL;
}

hostent* __wrap_gethostbyname(const char* /*name*/) { return nullptr; }

// c-ares then reads the service as a port number, which is all that libcurl ever passes.
servent* __wrap_getservbyname(const char* /*name*/, const char* /*protocol*/) { return nullptr; }

int __wrap_getservbyname_r(const char* /*name*/, const char* /*protocol*/, servent* /*entry*/, char* /*buffer*/,
                           std::size_t /*size*/, servent** result) {
  *result = nullptr;
  return ENOENT;
}

int __wrap_getservbyport_r(int /*port*/, const char* /*protocol*/, servent* /*entry*/, char* /*buffer*/,
                           std::size_t /*size*/, servent** result) {
  *result = nullptr;
  return ENOENT;
}
}
// NOLINTEND(bugprone-reserved-identifier)
