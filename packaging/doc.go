// Package packaging holds the files of the Debian package and the systemd unit,
// and the tests of each way to install Hotwash.
package packaging
