/* Preloaded, it makes local files behave as those of some network file systems do. */
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef FOLDER_FAILURE
#define FOLDER_FAILURE EINVAL
#endif

int fsync(int fd) {
  struct stat status;
  if (fstat(fd, &status) != 0 || !S_ISDIR(status.st_mode)) return (int)syscall(SYS_fsync, fd);
  errno = FOLDER_FAILURE;
  return -1;
}

int flock(int fd, int operation) {
  if ((operation & LOCK_EX) == 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
    return (int)syscall(SYS_flock, fd, operation);
  errno = EBADF;
  return -1;
}
