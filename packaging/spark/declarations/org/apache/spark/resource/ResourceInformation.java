package org.apache.spark.resource;

public record ResourceInformation(String name, String[] addresses) {}
