#!/bin/sh
# Stands in for the VM in the tests of `bromo bench`.
for code; do :; done
eval "$code"
