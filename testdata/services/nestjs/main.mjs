// A NestJS service with Terminus. Its "db" check is down while a file of that name exists in the working directory.
// Usage: node main.mjs PORT SHUTDOWN_DELAY_MS
import 'reflect-metadata';
import { existsSync } from 'node:fs';
import { Controller, Dependencies, Get, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { HealthCheck, HealthCheckService, HealthIndicatorService, TerminusModule } from '@nestjs/terminus';

const [port, shutdownDelay] = process.argv.slice(2).map(Number);

class HealthController {
  constructor(health, indicators) {
    this.health = health;
    this.indicators = indicators;
  }

  check() {
    const db = this.indicators.check('db');
    return this.health.check([
      () => (existsSync('db') ? db.down({ message: 'FAKE-SECRET-CANARY' }) : db.up()),
      () => this.indicators.check('cache').attempt(() => new Promise((done) => setTimeout(done, 20))),
    ]);
  }
}

class AppModule {}

// Plain JavaScript has no decorator syntax, and this way there is nothing to compile.
const check = Object.getOwnPropertyDescriptor(HealthController.prototype, 'check');
Reflect.decorate([Get(), HealthCheck()], HealthController.prototype, 'check', check);
Reflect.decorate([Controller('health'), Dependencies(HealthCheckService, HealthIndicatorService)], HealthController);
Module({
  imports: [TerminusModule.forRoot({ gracefulShutdownTimeoutMs: shutdownDelay })],
  controllers: [HealthController],
})(AppModule);

const app = await NestFactory.create(AppModule);
app.enableShutdownHooks();
await app.listen(port, '127.0.0.1');
