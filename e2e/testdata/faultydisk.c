// A library for LD_PRELOAD that stands between SQLite and the files in one folder.
//
//   FAULTY_DIR    the folder
//   FAULTY_TRACE  a file to which each write, truncation, sync and removal is added
//   FAULTY_FAIL   N: the Nth write or sync fails with EIO, and so do all after it
//   FAULTY_ONCE   if set, only the Nth fails
//   FAULTY_STALL  a file; a sync waits for as long as it exists
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// within returns a path's name in the folder, "" for the folder itself, or NULL.
static const char *within(const char *path) {
  const char *dir = getenv("FAULTY_DIR");
  size_t n = strlen(dir);
  if (strncmp(path, dir, n) != 0 || strstr(path + n, "-shm")) return NULL;
  return path + n + (path[n] == '/');
}

static const char *name_of(int fd, char path[PATH_MAX]) {
  char link[40];
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  ssize_t n = readlink(link, path, PATH_MAX - 1);
  path[n < 0 ? 0 : n] = 0;
  return within(path);
}

static void trace(int64_t op, const char *name, int64_t offset, const void *data, int64_t size) {
  const char *to = getenv("FAULTY_TRACE");
  if (!to || !name) return;
  int64_t head[] = {op, offset, strlen(name), size};
  struct iovec parts[] = {{head, sizeof head}, {(void *)name, strlen(name)}, {(void *)data, size}};
  int fd = open(to, O_WRONLY | O_APPEND | O_CREAT, 0600);
  if (writev(fd, parts, 3) < 0) abort();
  close(fd);
}

static int fails(const char *name) {
  static atomic_long count;
  const char *at = getenv("FAULTY_FAIL");
  if (!at || !name) return 0;
  long n = ++count;
  if (n < atol(at) || (n > atol(at) && getenv("FAULTY_ONCE"))) return 0;
  errno = EIO;
  return 1;
}

ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset) {
  char path[PATH_MAX];
  const char *name = name_of(fd, path);
  if (fails(name)) return -1;
  ssize_t n = syscall(SYS_pwrite64, fd, data, size, offset);
  if (n > 0) trace('w', name, offset, data, n);
  return n;
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset) { return pwrite64(fd, data, size, offset); }

int ftruncate64(int fd, off64_t size) {
  char path[PATH_MAX];
  trace('t', name_of(fd, path), size, NULL, 0);
  return syscall(SYS_ftruncate, fd, size);
}

int ftruncate(int fd, off_t size) { return ftruncate64(fd, size); }

// Nothing here outlives the test, so a sync is only noted.
int fsync(int fd) {
  char path[PATH_MAX];
  const char *name = name_of(fd, path), *stall = getenv("FAULTY_STALL");
  while (name && stall && access(stall, F_OK) == 0) usleep(5000);
  if (fails(name)) return -1;
  trace('s', name, 0, NULL, 0);
  return 0;
}

int fdatasync(int fd) { return fsync(fd); }

int unlink(const char *path) {
  int result = syscall(SYS_unlinkat, AT_FDCWD, path, 0);
  if (result == 0) trace('u', within(path), 0, NULL, 0);
  return result;
}
