#!/bin/sh
# Stands in for the VM in the tests of `bromo bench`.
eval "$2"
