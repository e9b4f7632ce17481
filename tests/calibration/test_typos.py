def test_a_misspelt_label_is_no_third_class(project):
    project.write("labels.csv", "human,judge\ny,pass\nn,fail\npas,pass\n")
    assert "labels.csv:4" in project.gate("calibrate", "labels.csv", status=2).stderr
