version: 1
date: 2027-01-02
what: case 007 changed (data)
why: A record to keep.
effect: Earlier results of these cases no longer compare.
changes:
- entry: case:007
  before: 31b4b130e449761f9aac0e5b35259e43acbc8c821d6e75debb8fc293ffc00daa
  after: 77c55310562beeab9aab53fcef238e165c142150a33695149df8a471674c571c
