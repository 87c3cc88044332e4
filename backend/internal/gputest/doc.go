// Package gputest holds the tests of the GPU engine that need a device. Each runs on every driver of the build.
// It also opens backends for the tests of other packages.
package gputest
