from loadtest import schema


def test_no_generated_call_gets_a_server_error(running):
    assert schema.fuzz(running.grpc_url, examples=2, seed=1, phases="fuzzing") == 0
