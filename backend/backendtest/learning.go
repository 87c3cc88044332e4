package backendtest

var learningTests []test
