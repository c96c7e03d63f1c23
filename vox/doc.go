// Package vox turns microphones and DIS radio traffic into speech with a place
// in time, and mixes it again. It opens no device, file or database.
//
// For a microphone, a [Clock] ties the sound card's samples to the recorder's
// time, a [Mic] finds the speech in them with a gate set by [GateOptions], and its
// [Room] tells each talker's own speech from a neighbour's leaking in.
//
// For radios, [Radios] follows Transmitter and Signal PDUs and makes a [Call] of
// each transmission, with silence where packets were lost. A [Decoder] turns
// the data of its Signal PDUs into samples.
//
// Either way the result is [Sound], which a [Mixer] plays at any sample rate,
// and from half to double speed at its own pitch.
//
// Samples are 16-bit and mono. Times are durations from an origin of the
// caller's choosing. No type here is safe for concurrent use.
package vox
